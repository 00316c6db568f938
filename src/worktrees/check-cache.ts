import { existsSync } from 'node:fs';
import path from 'node:path';
import type { CheckResult } from '../domain/evidence.ts';
import { digest, readJson, writeJson } from '../home/files.ts';
import type { Context } from './context.ts';
import { findOriginals } from './copies.ts';
import type { CheckCommand, CheckRequest } from './worktree.ts';

export interface Outcome {
  result: CheckResult;
  /** Set if it left files that a later command may need: the prepare of the worktree that has them. */
  leftFilesIn?: string;
}

/** For each of the request's commands, the file that holds its outcome if it has passed on the same input. */
export async function cacheFilesOf(context: Context, request: CheckRequest): Promise<(string | undefined)[]> {
  const { repository, settings, folder } = context;
  const { checks, commit, base } = request;
  if (checks.every(({ uncached }) => uncached)) return [];
  const [tree, copies] = await Promise.all([
    repository.commits.treeOf(commit),
    findOriginals(repository.root, settings),
  ]);
  return checks.map(({ run, input, artefacts, uncached }) => {
    if (uncached) return undefined;
    const from = run.includes('TIDEMILL_BASE') ? base : '';
    const key = digest(
      JSON.stringify([tree, run, input, artefacts, from, settings.setup, copies.content]),
      32,
    );
    return path.join(folder, 'passed', `${key}.json`);
  });
}

export async function readCached(
  file: string | undefined,
  { purpose }: CheckCommand,
  commit: string,
): Promise<Outcome | undefined> {
  const outcome = file === undefined ? undefined : await readJson<Outcome>(file);
  // A pass whose log has been cleaned away is no evidence.
  if (!outcome || !existsSync(outcome.result.log)) return undefined;
  return { ...outcome, result: { ...outcome.result, commit, purpose, cached: true } };
}

export async function writeCached(file: string | undefined, outcome: Outcome): Promise<void> {
  if (file !== undefined) await writeJson(file, outcome);
}
