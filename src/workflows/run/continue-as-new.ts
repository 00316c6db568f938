import { makeContinueAsNewFunc, workflowInfo } from '@temporalio/workflow';
import { type CarriedState, fromCarried, toCarried } from '../../scheduler/carried-state.ts';
import type { RunState } from '../../scheduler/run-state.ts';
import type { StatusPublisher } from './status-publisher.ts';

export interface RunInput {
  /** The id of the pinned rules. */
  rules: string;
  /** Whether the cluster has our search attributes. */
  searchable: boolean;
  /** The state of the execution that this one continues. */
  carried?: CarriedState;
}

/** More than an execution has before anything happens in it, or it would do nothing but continue as new. */
const FEWEST_EVENTS = 20;

/** A run that is stopping is nearly over, and a cancellation would not be carried along. */
export function isHistoryLong(run: RunState): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  const limit = Math.max(run.policy.historyEvents, FEWEST_EVENTS);
  return run.phase !== 'stopping' && (continueAsNewSuggested || historyLength >= limit);
}

/** The caller has emptied the inbox, and the server refuses to close an execution over a signal that it has not seen. */
export function continueAsNewWith(run: RunState, publisher: StatusPublisher): Promise<never> {
  const { rules, searchable } = run;
  const continueAsNew = makeContinueAsNewFunc<(input: RunInput) => Promise<unknown>>({
    memo: publisher.memo,
  });
  return continueAsNew({ rules, searchable, carried: toCarried(run) });
}

export function resumeCarried(
  { carried }: RunInput,
  publisher: StatusPublisher,
): { kind: 'open'; run: RunState } | undefined {
  if (!carried) return undefined;
  publisher.inherit(workflowInfo().memo ?? {});
  return { kind: 'open', run: fromCarried(carried) };
}
