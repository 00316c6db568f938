// Each test's result, from the user's own command. docs/gates.md says how.
import path from 'node:path';
import type { CheckResult } from '../../domain/evidence.ts';
import type { TestCounts, TestResult } from '../../domain/test-results.ts';
import { withPathsFrom } from '../../domain/text.ts';
import { mask } from '../../jobs/mask.ts';
import { secretsIn } from '../../jobs/secrets.ts';
import { readJson, removeFolder, resolveLinks, writeJson } from '../../system/files.ts';
import { recordsFolder } from './environment.ts';
import type { RecordedTest } from './injected/record.ts';
import { type FinishedCheck, readJunitFiles } from './junit-files.ts';
import { readRecords } from './records.ts';

export { prepareRecording, type TestRecording } from './environment.ts';

const LIST = 'tests.json';

/** Nothing if the check started no runner that gives results. */
export async function readTests(result: CheckResult): Promise<TestResult[] | undefined> {
  return result.tests && readJson<TestResult[]>(path.join(path.dirname(result.log), LIST));
}

/** Keeps the list of a finished job's tests beside its log, and counts them. */
export async function keepTests(check: FinishedCheck): Promise<Pick<CheckResult, 'tests' | 'isolated'>> {
  const list = path.join(check.job, LIST);
  // A call that is repeated after a crash finds the records gone.
  const kept = await readJson<TestResult[]>(list);
  if (kept) return { tests: countsOf(kept) };
  const [recorded, reported] = await Promise.all([readRecords(check.job), readJunitFiles(check)]);
  if (!recorded && !reported) return {};
  const all: RecordedTest[] = [...(recorded ?? []), ...(reported ?? [])];
  const tests = all.map(portableIn(check.root));
  await writeJson(list, tests);
  // The records are not masked.
  await removeFolder(recordsFolder(check.job));
  return { tests: countsOf(tests), ...(all.every(({ isolated }) => isolated) && { isolated: true }) };
}

function countsOf(tests: TestResult[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) counts[status]++;
  return counts;
}

/** Makes a test's identity the same in every worktree, and masks it. */
function portableIn(root: string): (test: RecordedTest) => TestResult {
  const real = resolveLinks(root);
  const roots = [real, root]
    .sort((a, b) => b.length - a.length)
    .flatMap((each) => [`file://${encodeURI(each)}`, each]);
  const secrets = secretsIn(process.env);
  const tidy = (text: string): string => {
    const relative = roots.reduce(
      (rest, each) => (rest.includes(each) ? withPathsFrom(each, rest) : rest),
      text,
    );
    return mask(relative, secrets);
  };
  const fromRoot = (file?: string): string | undefined => {
    const relatives = file ? [real, root].map((each) => path.relative(each, file) || '.') : [];
    return relatives.find((relative) => !relative.startsWith('../'));
  };
  return ({ names, status, ...test }) => {
    const [file, group] = [fromRoot(test.file), fromRoot(test.groupPath) ?? test.group];
    return {
      ...(file && { file: tidy(file) }),
      ...(group && { group: tidy(group) }),
      names: (names.length > 0 ? names : [file ?? path.basename(test.file ?? '')]).map(tidy),
      status,
    };
  };
}
