// Chooses the test files that bear on a change, and the commands that run no more than those.
import type { ChangedFile } from '../../domain/code-change.ts';
import { passed } from '../../domain/evidence.ts';
import { oneLine, shellQuoted } from '../../domain/text.ts';
import type { CheckCommand } from '../../repository/worktrees/types.ts';
import { codeFiles, type GateInput } from '../gate-input.ts';
import { moduleName, namesFile } from '../source/file-mentions.ts';
import type { Suite } from '../source/read-tests.ts';
import { isNamedAsTest, isProse, roleOf } from '../test-changes/file-roles.ts';
import { suiteOf } from '../test-changes/read-suites.ts';
import type { TestedInput } from './measure-tests.ts';
import { isInSuite, runTests, type TestRun, withBuilds, withStatus } from './test-runs.ts';

export interface FilesConcerned {
  /** The story's own test files, and old ones that name the code which it changes. */
  near: Suite[];
  /** If no old test names that code: a few that may load it through another file. */
  others: Suite[];
}

export interface TestsConcerned extends FilesConcerned {
  /** For each check whose `forFiles` works: its run of those files on the story's code. */
  partialRuns: Map<TestRun, TestRun>;
}

const MOST_OLD_FILES = 10;
const MOST_OTHERS = 3;
export const TEST_PATHSPECS = [':(icase)*test*', ':(icase)*spec*'];

export async function findTestsConcerned(input: TestedInput): Promise<TestsConcerned> {
  const concerned = await findFilesConcerned(input);
  const files = [...concerned.near, ...concerned.others];
  const partialRuns = new Map<TestRun, TestRun>();
  for (const [index, run] of input.runs.entries()) {
    const command = forFiles(run, files);
    if (!command) continue;
    const commands = withBuilds(input.runs, (each) => (each === run ? command : undefined));
    const partial = (await runTests(input, `for-files-${index + 1}`, input.stacked, commands)).at(-1);
    const ranTests = !run.tests || withStatus('passed', partial?.tests).length > 0;
    if (partial && passed(partial.result) && ranTests) partialRuns.set(run, partial);
    else
      input.evidence.flags.push(
        `\`${oneLine(command.run)}\` (forFiles) fails or runs no test, so the whole check was used. Correct it in tidemill.yaml`,
      );
  }
  return { ...concerned, partialRuns };
}

export async function findFilesConcerned(input: TestedInput): Promise<FilesConcerned> {
  const { suites, testChanges } = input;
  const isTest = (path: string): boolean =>
    testChanges.some((file) => file.path === path && file.role === 'test');
  const own = suites.after.filter((suite) => isTest(suite.path) && isRun(input, suite));

  const withInlineTests = codeFiles(input)
    .map(({ path }) => path)
    .filter((path) => path.endsWith('.rs') && !testChanges.some((file) => file.path === path));
  const near = await oldTestsNear(input, codeFiles(input));
  const old = await firstThatRun(input, [...withInlineTests, ...near], MOST_OLD_FILES);
  const loadable = input.change.files.filter(({ path }) => !isProse(path) && !isTest(path));
  // Only the story's own tests can load files that are all new, unless a runner takes them up by itself.
  const mayReachOthers = loadable.some(({ status }) => status !== 'added' || own.length === 0);
  const others =
    old.length === 0 && mayReachOthers ? await firstThatRun(input, oldTests(input), MOST_OTHERS) : [];
  return { near: [...own, ...old], others };
}

/** The unchanged test files that name one of these files, or are in its package. */
export async function oldTestsNear(input: GateInput, files: ChangedFile[]): Promise<string[]> {
  const paths = files.map(({ path }) => path);
  const names = [...new Set(paths.map(moduleName))];
  const mentions = await input.commits.search(input.work.commit, names, TEST_PATHSPECS);
  return oldTests(input).filter((test) =>
    paths.some(
      (path) => inOnePackage(test, path) || mentions.get(test)?.some((line) => namesFile(line, path)),
    ),
  );
}

function oldTests({ baseFiles, testChanges }: GateInput): string[] {
  const changed = new Set(testChanges.map(({ path }) => path));
  return [...baseFiles].filter((path) => !changed.has(path) && roleOf(path) === 'test');
}

/** The check's `forFiles`, for those of the files that the check runs. */
export function forFiles({ check, tests }: TestRun, files: Suite[]): CheckCommand | undefined {
  const own = files.filter((suite) => tests?.some((test) => isInSuite(test, suite)) ?? true);
  if (!check.forFiles || own.length === 0) return undefined;
  const words = own.map(({ path }) => shellQuoted(path.startsWith('-') ? `./${path}` : path)).join(' ');
  return { ...check, run: check.forFiles.replaceAll('{files}', () => words), artefacts: [] };
}

function isRun({ runs }: TestedInput, suite: Suite): boolean {
  const looksRunnable = suite.tests.length > 0 || isNamedAsTest(suite.path);
  return runs.some(({ tests, check }) =>
    tests ? tests.some((test) => isInSuite(test, suite)) : looksRunnable && check.forFiles !== undefined,
  );
}

async function firstThatRun(input: TestedInput, paths: string[], most: number): Promise<Suite[]> {
  const suites: Suite[] = [];
  const likeliest = paths.toSorted((a, b) => Number(isNamedAsTest(b)) - Number(isNamedAsTest(a)));
  for (const path of likeliest.slice(0, most * 10)) {
    const suite = suiteOf(path, String(await input.change.after(path)));
    if (isRun(input, suite) && suites.push(suite) === most) break;
  }
  return suites;
}

/** Go's and Java's tests use the code of their package without naming its files. */
function inOnePackage(test: string, code: string): boolean {
  const packageOf = (path: string): string => path.replace(/[^/]+$/, '').replace('src/test/', 'src/main/');
  return /\.(go|java|kt)$/.test(code) && packageOf(test) === packageOf(code);
}
