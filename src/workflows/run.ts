import { CancellationScope, CancelledFailure, condition } from '@temporalio/workflow';
import { decideNext, isOver, nextDeadline } from '../domain/run/next.ts';
import type { RunState } from '../domain/run/state.ts';
import { conclude } from '../domain/run/view.ts';
import type { RunView } from '../domain/view.ts';
import { Alarm } from './run/alarm.ts';
import { carryOver, isHistoryLong, type RunInput, takeOver } from './run/continuation.ts';
import { Effects } from './run/effects.ts';
import { Gauges } from './run/gauges.ts';
import { Inbox } from './run/inbox.ts';
import { Mirror } from './run/mirror.ts';
import { close, open, type RunResult } from './run/open-close.ts';

/**
 * One for each repository and integration branch. It holds the graph, the slots, the budget and the asks,
 * starts every other workflow, and is the only one that people signal.
 */
export async function run(input: RunInput): Promise<RunResult> {
  const inbox = new Inbox();
  const mirror = new Mirror(input.searchable);
  // To cancel a run is to stop it now, which takes more work, so nothing below is cancelled with it.
  const result = await CancellationScope.nonCancellable(async () => {
    const opening = takeOver(input, mirror) ?? (await open(input, inbox, mirror));
    const view = opening.kind === 'open' ? await conduct(opening.run, inbox, mirror) : opening.view;
    return close(view, mirror);
  });
  if (inbox.cancelled) throw new CancelledFailure('Cancelled');
  return result;
}

/** Hear → decide → act → show, until nothing is under way and nothing can start. */
async function conduct(run: RunState, inbox: Inbox, mirror: Mirror): Promise<RunView> {
  const effects = new Effects(run, inbox);
  const alarm = new Alarm();
  const gauges = new Gauges();
  const hasNews = (): boolean => !inbox.isEmpty() || alarm.hasRung();
  for (;;) {
    run.now = Date.now();
    inbox.deliverTo(run);
    decideNext(run);
    effects.perform();
    mirror.show(run);
    gauges.show(run);
    alarm.set(nextDeadline(run));

    const isDue = isOver(run) || isHistoryLong(run);
    await condition(() => hasNews() || (isDue && effects.areDone()));
    if (hasNews()) continue;
    if (isOver(run)) return conclude(run);
    await carryOver(run, mirror);
  }
}
