import { passed, type CheckResult } from '../domain/evidence.ts';
import { cacheFilesOf, readCached, writeCached, type Outcome } from './check-cache.ts';
import { openBench, recordedOutcome, runCheck } from './check-run.ts';
import type { Context } from './context.ts';
import { holding } from './leases.ts';
import type { Place } from './place.ts';
import { leaseForCheck, releaseScope } from './pool.ts';
import { inTurn } from '../concurrency/turns.ts';
import type { CheckRequest } from './worktree.ts';

type CacheFiles = (string | undefined)[];

export async function check(context: Context, request: CheckRequest): Promise<CheckResult[]> {
  const { folder, signal } = request.scope;
  if (request.checks.length === 0) return [];
  const work = async (): Promise<CheckResult[]> => {
    const cacheFiles = await cacheFilesOf(context, request);
    const known = completeResults(request, await knownOutcomes(request, cacheFiles));
    if (known) {
      await releaseScope(context.folder, folder);
      return known;
    }
    const { place, seat } = await leaseForCheck(context, request);
    // An identical request is awaited only now, so that the merge never waits for one that is still in the queue.
    const twins = cacheFiles.every(Boolean) && cacheFiles.length > 0 ? cacheFiles.join() : `alone ${folder}`;
    return holding(seat, signal, () =>
      inTurn(twins, () => runAll(context, place, request, cacheFiles), signal),
    );
  };
  // A call that Temporal has given up on may still be watching when its retry arrives.
  return inTurn(`scope ${folder}`, work, signal);
}

async function runAll(
  context: Context,
  place: Place,
  request: CheckRequest,
  cacheFiles: CacheFiles,
): Promise<CheckResult[]> {
  const known = await knownOutcomes(request, cacheFiles);
  const complete = completeResults(request, known);
  if (complete) return complete;

  const bench = await openBench(context, place, request);
  const lastUnknown = known.lastIndexOf(undefined);
  const results: CheckResult[] = [];
  for (const [position, command] of request.checks.entries()) {
    let outcome = known[position];
    // A build that passed elsewhere has left nothing here for the tests that follow it.
    const lacksFiles = outcome?.leftFilesIn !== undefined && outcome.leftFilesIn !== bench.id;
    if (!outcome || (lacksFiles && position < lastUnknown)) {
      outcome = await runCheck(bench, command, position);
      if (passed(outcome.result)) await writeCached(cacheFiles[position], outcome);
    }
    results.push(outcome.result);
    if (!passed(outcome.result) && !request.all) break;
  }
  return results;
}

function knownOutcomes(request: CheckRequest, cacheFiles: CacheFiles): Promise<(Outcome | undefined)[]> {
  return Promise.all(
    request.checks.map(async (command, position) => {
      const recorded = await recordedOutcome(request, command, position);
      // Its job may still be running, so the worktree cannot be given back whatever the cache says.
      if (recorded === 'started') return undefined;
      return recorded ?? readCached(cacheFiles[position], command, request.commit);
    }),
  );
}

/** The answer, if no command needs to run for it. */
function completeResults({ all }: CheckRequest, known: (Outcome | undefined)[]): CheckResult[] | undefined {
  const results: CheckResult[] = [];
  for (const outcome of known) {
    if (!outcome) return undefined;
    results.push(outcome.result);
    if (!passed(outcome.result) && !all) break;
  }
  return results;
}
