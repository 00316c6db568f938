import { existsSync } from 'node:fs';
import path from 'node:path';
import { type CheckResult, passed } from '../../domain/evidence.ts';
import { interruptJobs } from '../../jobs/index.ts';
import { digest, readJson, writeJson } from '../../system/files.ts';
import { withMutex } from '../../system/mutex.ts';
import { type CheckOutcome, prepareForChecks, recordedOutcome, runCheck } from './check-command.ts';
import { findOriginals } from './copied-files.ts';
import { holding } from './leases.ts';
import { leaseForCheck, releaseScope } from './pool.ts';
import type { CheckRequest, LeasedWorktree, WorktreeContext } from './types.ts';

/** For each of a request's commands, the file that holds its outcome if it has passed on the same input. */
type CacheFiles = (string | undefined)[];

export async function runChecks(context: WorktreeContext, request: CheckRequest): Promise<CheckResult[]> {
  const { folder, signal } = request.scope;
  if (request.checks.length === 0) return [];
  const work = async (): Promise<CheckResult[]> => {
    const cacheFiles = await cacheFilesOf(context, request);
    const outcomes = await knownOutcomes(request, cacheFiles);
    if (request.onlyKnown) return outcomes.flatMap((outcome) => outcome?.result ?? []);
    const known = completeResults(request, outcomes);
    if (known) {
      await releaseScope(context.folder, folder);
      return known;
    }
    const wanted = untilWithdrawn(request);
    const leased = await leaseForCheck(context, wanted);
    // An identical request is awaited only now, so that the merge never waits for one that is still in the queue.
    const sameRequest =
      cacheFiles.every(Boolean) && cacheFiles.length > 0 ? cacheFiles.join() : `alone ${folder}`;
    return holding(leased.lease, signal, async () => {
      try {
        return await withMutex(sameRequest, () => runAll(leased, request, cacheFiles), wanted.scope.signal);
      } finally {
        if (request.withdrawn?.aborted && !signal.aborted) await interruptJobs(folder);
      }
    });
  };
  // A call that Temporal has given up on may still be watching when its retry arrives.
  return withMutex(`scope ${folder}`, work, signal);
}

async function runAll(
  leased: LeasedWorktree,
  request: CheckRequest,
  cacheFiles: CacheFiles,
): Promise<CheckResult[]> {
  const known = await knownOutcomes(request, cacheFiles);
  const complete = completeResults(request, known);
  if (complete) return complete;

  // Set-up is seen through even for a withdrawn request, since the next one would have to start it again.
  const worktree = { ...(await prepareForChecks(leased, request)), request: untilWithdrawn(request) };
  const lastUnknown = known.lastIndexOf(undefined);
  const results: CheckResult[] = [];
  for (const [position, command] of request.checks.entries()) {
    let outcome = known[position];
    // A build that passed elsewhere has left nothing here for the tests that follow it.
    const lacksFiles = outcome?.leftFilesIn !== undefined && outcome.leftFilesIn !== worktree.id;
    if (!outcome || (lacksFiles && position < lastUnknown)) {
      request.withdrawn?.throwIfAborted();
      outcome = await runCheck(worktree, command, position);
      const cacheFile = cacheFiles[position];
      if (cacheFile && passed(outcome.result)) await writeJson(cacheFile, outcome);
    }
    results.push(outcome.result);
    if (!passed(outcome.result) && !request.all) break;
  }
  return results;
}

function untilWithdrawn(request: CheckRequest): CheckRequest {
  const { scope, withdrawn } = request;
  if (!withdrawn) return request;
  return { ...request, scope: { ...scope, signal: AbortSignal.any([scope.signal, withdrawn]) } };
}

function knownOutcomes(request: CheckRequest, cacheFiles: CacheFiles): Promise<(CheckOutcome | undefined)[]> {
  return Promise.all(
    request.checks.map(async (command, position) => {
      const recorded = await recordedOutcome(request, command, position);
      // Its job may still be running, so the worktree cannot be given back whatever the cache says.
      if (recorded === 'started') return undefined;
      if (recorded) return recorded;
      const cacheFile = cacheFiles[position];
      const cached = cacheFile && (await readJson<CheckOutcome>(cacheFile));
      // A pass whose log has been cleaned away is no evidence.
      if (!cached || !existsSync(cached.result.log)) return undefined;
      const result = { ...cached.result, commit: request.commit, purpose: command.purpose, cached: true };
      return { ...cached, result };
    }),
  );
}

/** The answer, if no command needs to run for it. */
function completeResults(
  { all }: CheckRequest,
  known: (CheckOutcome | undefined)[],
): CheckResult[] | undefined {
  const results: CheckResult[] = [];
  for (const outcome of known) {
    if (!outcome) return undefined;
    results.push(outcome.result);
    if (!passed(outcome.result) && !all) break;
  }
  return results;
}

async function cacheFilesOf(context: WorktreeContext, request: CheckRequest): Promise<CacheFiles> {
  const { repository, settings, folder } = context;
  const { checks, commit, base } = request;
  if (checks.every(({ uncached }) => uncached)) return [];
  const [tree, copies] = await Promise.all([
    repository.commits.treeOf(commit),
    findOriginals(repository.clone.root, settings),
  ]);
  return checks.map(({ run, input, artefacts, results = [], uncached, sandbox }) => {
    if (uncached) return undefined;
    const from = run.includes('TIDEMILL_BASE') ? base : '';
    const confined = settings.sandbox && sandbox !== false ? [settings.sandbox] : [];
    const key = digest(
      JSON.stringify([
        tree,
        run,
        input,
        artefacts,
        results,
        from,
        settings.setup,
        copies.content,
        ...confined,
      ]),
      32,
    );
    return path.join(folder, 'passed', `${key}.json`);
  });
}
