import { CancellationScope, CancelledFailure, condition, patched } from '@temporalio/workflow';
import type { RunView } from '../domain/run-view.ts';
import { decideNext, isOver, nextDeadline } from '../scheduler/decide-next.ts';
import { PATCHES } from '../scheduler/patches.ts';
import type { RunState } from '../scheduler/run-state.ts';
import { finalView } from '../scheduler/run-view.ts';
import { BaseWatcher } from './run/base-watcher.ts';
import { Effects } from './run/carry-out-effects.ts';
import { continueAsNewWith, isHistoryLong, resumeCarried, type RunInput } from './run/continue-as-new.ts';
import { DeadlineTimer } from './run/deadline-timer.ts';
import { ForgeWatcher } from './run/forge-watcher.ts';
import { Inbox } from './run/inbox.ts';
import { Gauges } from './run/metrics.ts';
import { endRun, openRunState, type RunResult } from './run/open-close.ts';
import { StatusPublisher } from './run/status-publisher.ts';

/**
 * One for each repository and integration branch. It holds the graph, the slots, the budget and the asks,
 * starts every other workflow, and is the only one that people signal.
 */
export async function run(input: RunInput): Promise<RunResult> {
  const inbox = new Inbox();
  const publisher = new StatusPublisher(input.searchable);
  // To cancel a run is to stop it now, which takes more work, so nothing below is cancelled with it.
  const result = await CancellationScope.nonCancellable(async () => {
    const opening = resumeCarried(input, publisher) ?? (await openRunState(input, inbox, publisher));
    const view = opening.kind === 'open' ? await schedule(opening.run, inbox, publisher) : opening.view;
    return endRun(view, publisher);
  });
  if (inbox.cancelled) throw new CancelledFailure('Cancelled');
  return result;
}

/** Receive → decide → act → publish, until nothing is under way and nothing can start. */
async function schedule(run: RunState, inbox: Inbox, publisher: StatusPublisher): Promise<RunView> {
  const effects = new Effects(run, inbox);
  const timer = new DeadlineTimer();
  const baseWatcher = new BaseWatcher(inbox);
  const forgeWatcher = new ForgeWatcher(inbox);
  const gauges = new Gauges();
  const hasNews = (): boolean => !inbox.isEmpty() || timer.hasFired();
  for (;;) {
    run.now = Date.now();
    // Asked each time: for a run of an earlier release the answer turns from no to yes when its replay ends.
    run.patches = PATCHES.filter((id) => patched(id));
    inbox.deliverTo(run);
    decideNext(run);
    inbox.reply(run);
    effects.perform();
    publisher.show(run);
    gauges.show(run);
    timer.set(nextDeadline(run));
    baseWatcher.set(run);
    forgeWatcher.set(run);

    const isDue = isOver(run) || isHistoryLong(run);
    await condition(() => hasNews() || (isDue && effects.areDone()));
    if (hasNews()) continue;
    if (!isOver(run)) await continueAsNewWith(run, publisher);
    forgeWatcher.stop();
    return finalView(run);
  }
}
