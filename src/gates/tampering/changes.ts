import { posix } from 'node:path';
import type { Change, ChangedFile } from '../../domain/change.ts';
import { isLockfile, isManifest } from '../dependencies.ts';
import { hasInlineTests, inlineTestsOf, withInlineTests } from './inline-rust.ts';
import { graftFor, type Context } from './mixed-files.ts';
import { isNamedAsJudge, judgesIn, suitesIn } from './judges.ts';
import { reachOf, toolingNamedIn } from './reach.ts';
import { roleOf, type Role } from './roles.ts';

/** A changed file that has a say in whether the checks pass, other than by being the code under test. */
export interface TestChange extends ChangedFile {
  role: Role;
  /** Set if only a part of it has a say: the story's version, with that part as the base has it. */
  grafted?: string;
  /** Whether a criterion's check or `Reproduce` runs it, and the story should have left it as the base has it. */
  judgesStory: boolean;
  /** Why it may stay as the story has it. */
  permission?: string;
}

interface Question {
  change: Change;
  baseFiles: Set<string>;
  commands: string[];
  /** The criteria's checks, and `Reproduce`. */
  ownCommands: string[];
  permission: (path: string) => string | undefined;
}

type Finding = Pick<TestChange, 'role' | 'grafted'>;

export async function findTestChanges({
  change,
  baseFiles,
  commands,
  ownCommands,
  permission,
}: Question): Promise<TestChange[]> {
  // The base says what runs, but a file that it only hopes for counts once the story supplies it.
  const paths = new Set([...baseFiles, ...change.files.map(({ path }) => path)]);
  const files = { paths, read: (path: string) => change.before(path) };
  const [reach, ownReach, setUpFiles] = await Promise.all([
    reachOf(commands, files),
    reachOf(ownCommands, files),
    namedByRunners(change, baseFiles),
  ]);
  const context = { baseFiles, runsTask: (name: string) => reach.runsTask(name) };
  const ownContext = {
    baseFiles,
    runsTask: (name: string, inBase: boolean) =>
      reach.runsTask(name) ||
      (inBase && ownReach.runsTask(name) && isNamedAsJudge(name.replaceAll(':', '-'))),
  };
  const [isInSuite, isJudge] = [suitesIn(reach), judgesIn(ownReach)];

  const found: TestChange[] = [];
  for (const file of change.files) {
    const { path } = file;
    const permitted = permission(path) ?? permission(testOf(path));
    const judgesStory = !permitted && baseFiles.has(path) && isJudge(path);
    const isRun = judgesStory || reach.scripts.has(path) || setUpFiles.has(path);
    const isTest = isInSuite(path) && !isManifest(path) && !isLockfile(path);
    const role = roleOf(path) ?? (isRun ? 'harness' : isTest ? 'test' : undefined);
    const inPart = path.endsWith('.rs') ? inRustFile : inMixedFile;
    const finding = role ? { role } : await inPart(change, file, { ...context, path });
    const ownFinding = (role ?? permitted) ? finding : await inPart(change, file, { ...ownContext, path });
    if (ownFinding) {
      const hasOwnScripts = ownFinding.grafted !== finding?.grafted;
      found.push({
        ...file,
        ...ownFinding,
        judgesStory: judgesStory || hasOwnScripts,
        permission: permitted,
      });
    }
  }
  return found;
}

/** Set-up files can have any name; the runner's configuration gives it. */
async function namedByRunners(change: Change, baseFiles: Set<string>): Promise<Set<string>> {
  const named: string[] = [];
  for (const path of [...baseFiles].filter((file) =>
    /(^|\/)((jest|vite(st)?)\.config|\.mocharc)\.\w+$/.test(file),
  )) {
    const text = String(await change.before(path));
    named.push(...toolingNamedIn(text, (word) => [posix.join(posix.dirname(path), word)]));
  }
  return new Set(named);
}

async function inMixedFile(
  change: Change,
  { path, status }: ChangedFile,
  context: Context,
): Promise<Finding | undefined> {
  const graft = graftFor(path);
  if (!graft) return undefined;
  const [base, story] = await versionsOf(change, path);
  try {
    const grafted = graft(story, base, context);
    if (grafted === story) return undefined;
    return status === 'deleted' ? { role: 'harness' } : { role: 'harness', grafted };
  } catch {
    // A file that is too malformed to take apart goes back whole.
    return { role: 'harness' };
  }
}

async function inRustFile(change: Change, { path, status }: ChangedFile): Promise<Finding | undefined> {
  const [base, story] = await versionsOf(change, path);
  if (!hasInlineTests(base + story) || inlineTestsOf(base) === inlineTestsOf(story)) return undefined;
  if (status === 'deleted') return { role: 'test', grafted: '' };
  const others = change.files.filter((other) => other.path !== path && other.path.endsWith('.rs'));
  const elsewhere = others.flatMap(({ added }) => added.map(({ text }) => text)).join('\n');
  return { role: 'test', grafted: withInlineTests(story, base, elsewhere) };
}

async function versionsOf(change: Change, path: string): Promise<[base: string, story: string]> {
  const [base, story] = await Promise.all([change.before(path), change.after(path)]);
  return [base?.toString() ?? '', story?.toString() ?? ''];
}

/** A snapshot goes with the test that it is named after. */
function testOf(path: string): string {
  return path.replace('__snapshots__/', '').replace(/\.snap(shot)?$/, '');
}
