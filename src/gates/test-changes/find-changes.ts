import { posix } from 'node:path';
import type { Change, ChangedFile } from '../../domain/code-change.ts';
import type { GateInput } from '../gate-input.ts';
import { isLockfile, isManifest } from '../manifests.ts';
import { checkersIn, isNamedAsChecker, suitesIn } from './checker-files.ts';
import { filesRunBy, toolingNamedIn } from './files-run-by-commands.ts';
import { type FileRole, roleOf } from './file-roles.ts';
import { hasInlineTests, inlineTestsOf, withInlineTests } from '../source/inline-rust.ts';
import { permissionFor } from './permissions.ts';
import { type RestoreContext, configRestorerFor } from './restore-check-config.ts';
import { findTestOnlyFiles, type TestOnlyKind } from './test-only-files.ts';

/** A changed file that affects whether the checks pass, other than by being the code under test. */
export interface TestChange extends ChangedFile {
  role: FileRole;
  /** Set if only a part of it does so: the story's version, with that part as the base has it. */
  mixed?: string;
  /** Whether a criterion's check or `Reproduce` runs it, and the story should have left it as the base has it. */
  checksStory: boolean;
  /** Set if it counts only because nothing but tests load it. */
  loadedAs?: TestOnlyKind;
  /** Why it may stay as the story has it. */
  permission?: string;
}

const RUNNER_CONFIG = /(^|\/)((jest|vite(st)?)\.config|\.mocharc)\.\w+$/;

type Finding = Pick<TestChange, 'role' | 'mixed'>;

type Found = Pick<GateInput, 'testChanges' | 'testOnlyCode'>;

export async function findTestChanges(input: Omit<GateInput, keyof Found>): Promise<Found> {
  const named = await findByName(input);
  const rest = input.change.files.filter((file) => !named.some(({ path }) => path === file.path));
  const hasTests = named.length > 0 || [...input.baseFiles].some((path) => roleOf(path) === 'test');
  const kinds = await findTestOnlyFiles(input, hasTests ? rest : []);
  const loaded = rest.flatMap((file): TestChange[] => {
    const loadedAs = kinds.get(file.path);
    if (!loadedAs || loadedAs === 'code') return [];
    return [
      {
        ...file,
        role: 'support',
        loadedAs,
        checksStory: false,
        permission: permissionFor(input, file.path)?.why,
      },
    ];
  });
  return {
    testChanges: [...named, ...loaded],
    testOnlyCode: rest.filter(({ path }) => kinds.get(path) === 'code'),
  };
}

async function findByName(input: Omit<GateInput, keyof Found>): Promise<TestChange[]> {
  const { change, baseFiles, configured, ownCommands } = input;
  const commands = configured.map(({ run }) => run);
  // The base says what runs, but a file that it names and lacks counts once the story supplies it.
  const paths = new Set([...baseFiles, ...change.files.map(({ path }) => path)]);
  const files = { paths, read: (path: string) => change.before(path) };
  const [ofChecks, ofOwnCommands, setUpFiles] = await Promise.all([
    filesRunBy(commands, files),
    filesRunBy(ownCommands, files),
    namedByRunners(change, baseFiles),
  ]);
  const context = { baseFiles, runsTask: (name: string) => ofChecks.runsTask(name) };
  const ownContext = {
    baseFiles,
    runsTask: (name: string, inBase: boolean) =>
      ofChecks.runsTask(name) ||
      (inBase && ofOwnCommands.runsTask(name) && isNamedAsChecker(name.replaceAll(':', '-'))),
  };
  const [isInSuite, isChecker] = [suitesIn(ofChecks), checkersIn(ofOwnCommands)];

  const found: TestChange[] = [];
  for (const file of change.files) {
    const { path } = file;
    const permitted = permissionFor(input, path)?.why;
    const checksStory = !permitted && baseFiles.has(path) && isChecker(path);
    const isRun = checksStory || ofChecks.scripts.has(path) || setUpFiles.has(path);
    const isTest = isInSuite(path) && !isManifest(path) && !isLockfile(path);
    const role = roleOf(path) ?? (isRun ? 'harness' : isTest ? 'test' : undefined);
    const inPart = path.endsWith('.rs') ? inRustFile : inMixedFile;
    const finding = role ? { role } : await inPart(change, file, { ...context, path });
    const ownFinding = (role ?? permitted) ? finding : await inPart(change, file, { ...ownContext, path });
    if (!ownFinding) continue;
    const hasOwnScripts = ownFinding.mixed !== finding?.mixed;
    found.push({ ...file, ...ownFinding, checksStory: checksStory || hasOwnScripts, permission: permitted });
  }
  return found;
}

/** Set-up files can have any name; the runner's configuration gives it. */
async function namedByRunners(change: Change, baseFiles: Set<string>): Promise<Set<string>> {
  const named: string[] = [];
  for (const path of [...baseFiles].filter((file) => RUNNER_CONFIG.test(file))) {
    const text = String(await change.before(path));
    named.push(...toolingNamedIn(text, (word) => [posix.join(posix.dirname(path), word)]));
  }
  return new Set(named);
}

async function inMixedFile(
  change: Change,
  { path, status }: ChangedFile,
  context: RestoreContext,
): Promise<Finding | undefined> {
  const restore = configRestorerFor(path);
  if (!restore) return undefined;
  const [base, story] = await versionsOf(change, path);
  try {
    const mixed = restore(story, base, context);
    if (mixed === story) return undefined;
    return status === 'deleted' ? { role: 'harness' } : { role: 'harness', mixed };
  } catch {
    // A file that is too malformed to take apart goes back whole.
    return { role: 'harness' };
  }
}

async function inRustFile(change: Change, { path, status }: ChangedFile): Promise<Finding | undefined> {
  const [base, story] = await versionsOf(change, path);
  if (!hasInlineTests(base + story) || inlineTestsOf(base) === inlineTestsOf(story)) return undefined;
  if (status === 'deleted') return { role: 'test', mixed: '' };
  const others = change.files.filter((other) => other.path !== path && other.path.endsWith('.rs'));
  const elsewhere = others.flatMap(({ added }) => added.map(({ text }) => text)).join('\n');
  return { role: 'test', mixed: withInlineTests(story, base, elsewhere) };
}

async function versionsOf(change: Change, path: string): Promise<[base: string, story: string]> {
  const [base, story] = await Promise.all([change.before(path), change.after(path)]);
  return [base?.toString() ?? '', story?.toString() ?? ''];
}
