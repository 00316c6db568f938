import {
  CancellationScope,
  condition,
  isCancellation,
  setCurrentDetails,
  workflowInfo,
} from '@temporalio/workflow';
import { countLanded, openingView } from '../../domain/run-view-helpers.ts';
import type { RunView } from '../../domain/run-view.ts';
import { webText } from '../../domain/web-ui-text.ts';
import { actionAsk } from '../../scheduler/asks.ts';
import { notice } from '../../scheduler/decisions.ts';
import { takeProposals } from '../../scheduler/proposals.ts';
import { newRun, type RunState, STOPPED } from '../../scheduler/run-state.ts';
import { addWaves } from '../../scheduler/waves.ts';
import { activities, causeOf } from '../activities.ts';
import type { RunInput } from './continue-as-new.ts';
import type { Inbox } from './inbox.ts';
import type { StatusPublisher } from './status-publisher.ts';

export type Opening = { kind: 'open'; run: RunState } | { kind: 'over'; view: RunView };

export interface RunResult extends Pick<RunView, 'phase' | 'exitCode' | 'reason' | 'tips'> {
  landed: number;
  unlanded: number;
}

/** Ends what earlier runs left, proves the base, and finds what is left to do. */
export async function openRunState(
  { rules, searchable }: RunInput,
  inbox: Inbox,
  publisher: StatusPublisher,
): Promise<Opening> {
  const { workflowId: runId, firstExecutionRunId: epoch } = workflowInfo();
  const startedAt = Date.now();
  const view = { ...openingView(epoch, startedAt), rules };
  publisher.showView(view);
  setCurrentDetails('Setting up, and checking the base.');
  const over = (end: Pick<RunView, 'phase' | 'exitCode' | 'reason'>): Opening => ({
    kind: 'over',
    view: { ...view, ...end, endedAt: Date.now() },
  });

  const scope = new CancellationScope();
  void condition(() => inbox.stopRequested).then(() => scope.cancel());
  try {
    const opened = await scope.run(() => activities('prove the base').openRun({ rules, epoch }));
    if (opened.kind === 'refused') return over({ phase: 'refused', exitCode: 2, reason: opened.reason });

    const run = newRun({ runId, epoch, rules, searchable }, opened.policy, opened.tips, startedAt);
    addWaves(run, opened.waves);
    if (opened.proposals) takeProposals(run, opened.proposals);
    run.asks = opened.actions.map(actionAsk);
    for (const text of opened.notices) notice(run, 'warning', text);
    return { kind: 'open', run };
  } catch (error) {
    if (isCancellation(error)) return over({ phase: 'stopped', exitCode: 3, reason: STOPPED });
    return over({ phase: 'refused', exitCode: 2, reason: causeOf(error) });
  }
}

/** Gives up the worktrees, makes sure of the branch, and stores the final view. */
export async function endRun(view: RunView, publisher: StatusPublisher): Promise<RunResult> {
  const notices = await activities('close')
    .closeRun(view)
    .catch((error: unknown) => [
      ...view.notices,
      { at: Date.now(), kind: 'warning' as const, text: `The run was not cleaned up: ${causeOf(error)}` },
    ]);
  const { phase, exitCode, reason, tips, stories } = view;
  publisher.showView({ ...view, notices });
  // A run that never opened has no table to leave behind.
  if (stories.length === 0) setCurrentDetails(webText(reason ?? '', 1000));
  const { selected, landed } = countLanded(stories);
  return { phase, exitCode, reason, tips, landed, unlanded: selected - landed };
}
