import which from 'which';

/** The path of the first of these programs that is installed. */
export function findProgram(...names: string[]): string {
  const program = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!program) throw new Error(`This test needs ${names.join(' or ')} on PATH.`);
  return program;
}
