// How a test file can affect tests that run in other processes. A wrong yes costs only a run, so the patterns are wide.
import { posix } from 'node:path';
import type { GateInput } from '../gate-input.ts';
import { TEST_PATHSPECS } from '../results/tests-concerned.ts';
import { areSelfContained, COMPUTED_LOAD } from '../source/self-contained.ts';
import { isNamedAsTest, isProse, roleOf } from './file-roles.ts';
import type { TestChange } from './find-changes.ts';

/** The check may also run a compiler over all the files at once. */
const FOR_THE_COMPILER = /\bdeclare\s+\w|@ts-(nocheck|ignore|expect-error)|<reference\b/;
const LISTS_FILES = ['readdir', 'readdirSync', 'opendir', 'opendirSync', 'glob', 'globSync', 'globby'];

/** Whether these changes could alter the result of a test in another file, although each file has a process of its own. */
export async function mayAffectOtherTests(input: GateInput, changes: TestChange[]): Promise<boolean> {
  if (!changes.every(isPlainTestFile)) return true;
  const tests = await Promise.all(changes.map(async ({ path }) => String(await input.change.after(path))));
  const paths = changes.map(({ path }) => path);
  if (tests.some((text) => FOR_THE_COMPILER.test(text)) || !(await areSelfContained(input, paths)))
    return true;
  // Go lets nothing load a test file.
  const loadable = paths.filter((path) => !path.endsWith('.go'));
  return loadable.length > 0 && ((await isNamedElsewhere(input, loadable)) || loadsWhatItFinds(input));
}

/** An old file may gain lines and import more. Whatever else is taken out of it is tried as the whole check runs it. */
function isPlainTestFile({ path, role, status, mixed, removed }: TestChange): boolean {
  const onlyGains = removed.every((line) => /^\s*(import\b|$)|\brequire\(/.test(line));
  return role === 'test' && isNamedAsTest(path) && status !== 'deleted' && mixed === undefined && onlyGains;
}

/** Another test, the code, a script or a runner's configuration may load it. */
async function isNamedElsewhere({ commits, work, configured }: GateInput, paths: string[]): Promise<boolean> {
  const names = paths.map((path) => posix.parse(path).name);
  if (configured.some(({ run }) => names.some((name) => run.includes(name)))) return true;
  const mentions = await commits.search(work.commit, names);
  return [...mentions.keys()].some((path) => !isProse(path));
}

/** Whether a test or a helper lists a folder and loads files by computed names, which a new file may be among. */
async function loadsWhatItFinds({ commits, work, change }: GateInput): Promise<boolean> {
  for (const path of (await commits.search(work.commit, LISTS_FILES, TEST_PATHSPECS)).keys())
    if (roleOf(path) && COMPUTED_LOAD.test(String(await change.after(path)))) return true;
  return false;
}
