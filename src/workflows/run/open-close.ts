import {
  CancellationScope,
  condition,
  isCancellation,
  setCurrentDetails,
  workflowInfo,
} from '@temporalio/workflow';
import type { Headline } from '../../domain/memo.ts';
import { actionAsk } from '../../domain/run/asks.ts';
import { newRun, notice, type RunState, STOPPED } from '../../domain/run/state.ts';
import { addWaves } from '../../domain/run/waves.ts';
import { NO_USAGE } from '../../domain/usage.ts';
import type { RunView } from '../../domain/view.ts';
import { activities } from '../activities.ts';
import { causeOf } from '../child/child.ts';
import type { RunInput } from './continuation.ts';
import type { Inbox } from './inbox.ts';
import type { Mirror } from './mirror.ts';

export type Opening = { kind: 'open'; run: RunState } | { kind: 'over'; view: RunView };

export interface RunResult extends Pick<RunView, 'phase' | 'exitCode' | 'reason' | 'tips'> {
  landed: number;
  unlanded: number;
}

/** Ends what earlier runs left, proves the base, and finds what is left to do. */
export async function open({ rules, searchable }: RunInput, inbox: Inbox, mirror: Mirror): Promise<Opening> {
  const { workflowId: runId, firstExecutionRunId: epoch } = workflowInfo();
  const startedAt = Date.now();
  const headline: Headline = {
    version: 1,
    epoch,
    rules,
    phase: 'opening',
    startedAt,
    tips: {},
    usage: NO_USAGE,
    budget: {},
    children: [],
    pauses: [],
  };
  mirror.showHeadline(headline, false);
  setCurrentDetails('Setting up, and checking the base.');
  const over = (end: Pick<RunView, 'phase' | 'exitCode' | 'reason'>): Opening => ({
    kind: 'over',
    view: {
      ...headline,
      ...end,
      endedAt: Date.now(),
      stories: [],
      waves: [],
      asks: [],
      decisions: [],
      notices: [],
    },
  });

  const scope = new CancellationScope();
  void condition(() => inbox.stopRequested).then(() => scope.cancel());
  try {
    const opened = await scope.run(() => activities('prove the base').openRun({ rules, epoch }));
    if (opened.kind === 'refused') return over({ phase: 'refused', exitCode: 2, reason: opened.reason });

    const run = newRun({ runId, epoch, rules, searchable }, opened.policy, opened.tips, startedAt);
    addWaves(run, opened.waves);
    run.asks = opened.actions.map(actionAsk);
    for (const text of opened.notices) notice(run, 'warning', text);
    return { kind: 'open', run };
  } catch (error) {
    if (isCancellation(error)) return over({ phase: 'stopped', exitCode: 3, reason: STOPPED });
    return over({ phase: 'refused', exitCode: 2, reason: causeOf(error) });
  }
}

/** Gives up the worktrees, makes sure of the branch, and leaves the receipt. */
export async function close(view: RunView, mirror: Mirror): Promise<RunResult> {
  const notices = await activities('close')
    .closeRun(view)
    .catch((error: unknown) => [
      ...view.notices,
      { at: Date.now(), kind: 'warning' as const, text: `The run was not cleaned up: ${causeOf(error)}` },
    ]);
  mirror.showEnd({ ...view, notices });
  const { phase, exitCode, reason, tips } = view;
  const selected = view.stories.filter((story) => story.selected);
  const landed = selected.filter(({ state }) => state === 'landed').length;
  return { phase, exitCode, reason, tips, landed, unlanded: selected.length - landed };
}
