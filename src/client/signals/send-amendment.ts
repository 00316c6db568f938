import { Refusal } from '../../domain/refusal.ts';
import type { Rules } from '../../domain/rules.ts';
import { NO_SUCH_SIGNAL, RUN_IS_ENDING } from '../../domain/user-signals.ts';
import { pollUntil } from '../../system/poll.ts';
import { pinBacklog, rereadBacklog } from '../../settings/rules/reread-backlog.ts';
import { loadRules } from '../../settings/rules/stored-rules.ts';
import { ensureWorker } from '../../temporal/worker-process.ts';
import { describeRun, type LiveRun } from '../runs/find-run.ts';
import { hasWorker } from '../runs/has-worker.ts';
import {
  newSignal,
  responseTo,
  sendSignal,
  type SignalResult,
  TOO_LATE,
  type UserSignal,
} from './send-signal.ts';

/** What became of an amendment. One that is `too-late` is for the next run. */
export type AmendmentResult = Exclude<SignalResult, { kind: 'ignored' }> | { kind: 'too-late' };

/** An amendment may wait behind the base's checks, or behind a person's approval of the order. */
const PATIENCE_MS = 60_000;

/** Waits for the run's response while a worker is there to give one, and throws if that is a refusal. */
export async function sendAmendment(
  run: LiveRun,
  signal: UserSignal,
  withinMs = PATIENCE_MS,
): Promise<AmendmentResult> {
  const look = async (): Promise<SignalResult | false> => {
    const now = await describeRun(run.link);
    if (now?.view.epoch !== run.view.epoch) return TOO_LATE;
    const response = responseTo(signal, run.view, now.view);
    if (response) return response;
    return now.live ? !(await hasWorker(now)) && { kind: 'stored' } : TOO_LATE;
  };
  const isSent = await sendSignal(run.link, signal);
  const result = isSent ? await pollUntil(look, { everyMs: 100, withinMs }) : TOO_LATE;
  if (result?.kind !== 'ignored') return result ?? { kind: 'stored' };
  if (result === TOO_LATE || result.why.endsWith(RUN_IS_ENDING)) return { kind: 'too-late' };
  if (result.why.endsWith(NO_SUCH_SIGNAL))
    throw new Refusal({
      cause: "The run's worker is of an earlier Tidemill.",
      remedy: '`tidemill down` and then `tidemill run` replace it.',
    });
  throw new Refusal({ cause: result.why.replace(`Ignored ${signal.name}: `, '') });
}

/** Reads the backlog here, so that bad text is refused with its line, and the run gets what the person saw. */
export async function refreshSignal(
  run: LiveRun,
  scope: Pick<UserSignal, 'stories' | 'unpark' | 'mode'> = {},
): Promise<UserSignal> {
  const { project } = run.link;
  const reading = await rereadBacklog(project, await rulesOfLiveRun(run));
  return newSignal('refresh', { ...scope, backlog: await pinBacklog(project, run.view.epoch, reading) });
}

/** A run names its rules in its first workflow task, which takes a worker. */
export async function rulesOfLiveRun({ link, view }: LiveRun): Promise<Rules> {
  const { project, server } = link;
  if (view.rules) return loadRules(project, view.rules);
  await ensureWorker(project, server);
  const id = await pollUntil(async () => (await describeRun(link))?.view.rules, {
    everyMs: 100,
    withinMs: PATIENCE_MS,
  });
  if (id) return loadRules(project, id);
  throw new Refusal({
    cause: 'The live run has not begun.',
    remedy: '`tidemill run --restart` starts another.',
  });
}
