// Turns a package's test script into a command for some of its test files. In doubt it gives none.
import { JAVASCRIPT_RUNNERS, type JavascriptRunner } from './javascript-runners.ts';
import { dig, type RepositoryFiles } from './repository-files.ts';
import { stepsOfScript } from './script-steps.ts';

const VARIABLE = /^[A-Za-z_]\w*=/;
const INSTALLED = /^(\.\/)?node_modules\/\.bin\//;
const JEST_SCRIPT = /^(\.\/)?node_modules\/(jest\/bin\/jest(\.js)?|\.bin\/jest)$/;

/** `launcher` starts a program that the package has installed. */
export function javascriptForFiles(
  repo: RepositoryFiles,
  manifest: unknown,
  launcher: string,
): string | undefined {
  const [step, ...others] = stepsOfScript((name) => dig(manifest, 'scripts', name), 'test') ?? [];
  // Another step may build what the tests load, or run some of the files itself.
  if (!step || others.length > 0) return undefined;
  const words = step.map((word) =>
    JEST_SCRIPT.test(word) && step.includes('node') ? word : word.replace(INSTALLED, ''),
  );
  const start = words.findIndex((word) => Object.hasOwn(JAVASCRIPT_RUNNERS, word));
  if (start < 0) return undefined;
  const before = words.slice(0, start);
  const wrapper = before.filter((word) => !VARIABLE.test(word));
  if (!isNeedless(wrapper.join(' '), repo, manifest)) return undefined;

  // Jest needs one of Node's own options for ES modules, and is then started by its path.
  const jestScript = words.findIndex((word) => JEST_SCRIPT.test(word));
  const program = words.slice(start, Math.max(start, jestScript) + 1);
  const name = jestScript < 0 ? program.join(' ') : 'jest';
  const rest = words.slice(start + program.length);
  if (name === 'mocha' && mochaAddsFiles(repo, manifest, rest)) return undefined;

  const runner = JAVASCRIPT_RUNNERS[name];
  const parts = runner && splitArguments(runner, rest);
  if (!parts || parts.operands.some((operand) => isBuilt(repo, operand))) return undefined;
  // What follows a script's name is that script's own.
  const own = rest.slice(0, parts.operands[0] ? rest.indexOf(parts.operands[0]) : undefined);
  if (/^(node|tsx)$/.test(name) && !own.includes('--test')) return undefined;
  return [
    ...before.filter((word) => VARIABLE.test(word)),
    ...(program[0] === 'node' ? [] : [launcher]),
    ...program,
    ...runner.args(parts.options),
  ].join(' ');
}

function splitArguments(
  { valued, switches, dropped }: JavascriptRunner,
  words: string[],
): { options: string[]; operands: string[] } | undefined {
  const [options, operands, rest] = [[] as string[], [] as string[], [...words]];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (!word.startsWith('-')) {
      operands.push(word);
      continue;
    }
    const [name = '', value] = word.split('=');
    const isFollowed = value === undefined && rest[0]?.startsWith('-') === false;
    if (word === '--' || (isFollowed && !valued.test(name) && !switches.test(name))) return undefined;
    const option = isFollowed && valued.test(name) ? [word, ...rest.splice(0, 1)] : [word];
    if (!dropped.test(name)) options.push(...option);
  }
  return { options, operands };
}

/** Whether the runner does as well without what starts it. nyc can also load a compiler. */
function isNeedless(wrapper: string, repo: RepositoryFiles, manifest: unknown): boolean {
  if (!/^(cross-env ?)?(npx ?)?((c8|nyc)( -\S+( [\w.-]+)?)*)?$/.test(wrapper)) return false;
  const settings = settingsOf(repo, /^(\.nycrc|nyc\.config)/, dig(manifest, 'nyc'));
  return !wrapper.includes('nyc') || !/require| -i /.test(wrapper + settings);
}

/** Mocha runs the `spec` of its settings as well as the files that it is given. */
function mochaAddsFiles(repo: RepositoryFiles, manifest: unknown, args: string[]): boolean {
  const settings = settingsOf(repo, /^\.mocharc/, dig(manifest, 'mocha'));
  return /\bspec["']?\s*:/.test(settings) || args.some((word) => /^--(config|opts|package)/.test(word));
}

function settingsOf({ files, read }: RepositoryFiles, name: RegExp, inManifest: unknown): string {
  return [JSON.stringify(inManifest), ...files.filter((file) => name.test(file)).map(read)].join('\n');
}

/** Tests in a folder that git does not have are compiled from the files that Tidemill would name. */
function isBuilt({ files }: RepositoryFiles, operand: string): boolean {
  const folder = /^["']?(?:\.\/)?(\.?\w[\w.-]*\/)/.exec(operand)?.[1];
  return folder !== undefined && !files.some((file) => file.startsWith(folder));
}
