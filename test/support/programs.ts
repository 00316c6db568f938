// Programs that a developer may lack. Their tests are left out locally, with a reason, and never in CI.
import which from 'which';

/** A `test` that gets the path of the first of these programs that is there. `setting` is a variable that overrides it. */
export function needProgram(names: string[], setting?: string) {
  const chosen = setting && process.env[setting];
  const program = chosen || names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  const lack = `${names[0]} is not on PATH${setting ? `, and ${setting} is not set` : ''}`;
  const testWith = (title: string, body: (program: string) => Promise<void>) => {
    if (program) test(title, () => body(program));
    else if (process.env.CI === 'true') test(title, () => Promise.reject(new Error(lack)));
    else test.skip(`${title} (${lack})`, () => body(''));
  };
  return testWith;
}
