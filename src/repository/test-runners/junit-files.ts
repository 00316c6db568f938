import { existsSync } from 'node:fs';
import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import { recordFile } from '../../jobs/job-files.ts';
import { lstatOf } from '../../system/files.ts';
import { findOwnFiles } from '../worktrees/find-files.ts';
import type { RecordedTest } from './injected/record.ts';
import { parseJunit } from './junit.ts';
import { readResultFile } from './result-file.ts';

export interface FinishedCheck {
  job: string;
  /** Of the worktree. */
  root: string;
  /** The check's own globs. */
  results?: string[];
  /** The worktree's untracked and ignored paths. */
  untracked: string[];
}

const BUILD_FOLDER = /^(.*\/)?(target|build)\//;
const REPORTS: Record<string, string[] | undefined> = {
  target: ['surefire-reports/**/TEST-*.xml', 'failsafe-reports/**/TEST-*.xml'],
  build: ['test-results/**/TEST-*.xml'],
};

/** The tests of the JUnit reports that the job wrote, or nothing if it wrote none and was not meant to. */
export async function readJunitFiles(check: FinishedCheck): Promise<RecordedTest[] | undefined> {
  const { job, root, results = [] } = check;
  const isExpected = results.length > 0;
  const found = await (isExpected ? findOwnFiles(root, results) : findBuildReports(check)).catch(() => []);
  // The file system's clock is coarser than Node's, so the start is taken from a file too.
  const startedAt = lstatOf(recordFile(job, 'claim'))?.mtimeMs ?? Infinity;
  const fresh = found.filter((report) => {
    const stats = lstatOf(path.join(root, report));
    return stats && Math.min(stats.mtimeMs, stats.ctimeMs) >= startedAt;
  });
  if (fresh.length === 0 && !isExpected) return undefined;
  const tests: RecordedTest[][] = [];
  for (const report of fresh) {
    const parsed = parseJunit(await readResultFile(path.join(root, report)));
    tests.push(parsed.map((test) => ({ ...test, file: test.file && locate(test.file, report, root) })));
  }
  return tests.flat();
}

/** Git has listed the build folders of all modules already, so the tree need not be walked. */
async function findBuildReports({ root, untracked }: FinishedCheck): Promise<string[]> {
  const folders = new Set(untracked.flatMap((file) => BUILD_FOLDER.exec(file)?.[0] ?? []));
  const found = [...folders].map(async (folder) => {
    const reports = await findOwnFiles(path.join(root, folder), REPORTS[path.basename(folder)] ?? []);
    return reports.map((report) => folder + report);
  });
  return (await Promise.all(found)).flat();
}

/** A relative path starts where the runner ran, which is most likely a folder above its report. */
function locate(file: string, report: string, root: string): string | undefined {
  return [...parentsOf(report).reverse(), '']
    .map((folder) => path.resolve(root, folder, file))
    .find((candidate) => existsSync(candidate));
}
