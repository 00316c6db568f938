import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { viewFromMemo } from '../domain/run-memo.ts';
import type { RunView } from '../domain/run-view.ts';
import { ServiceUnavailable } from '../forges/types.ts';
import { RunFiles } from './run-files.ts';
import { masked, withHeartbeat } from './step.ts';
import { describeWorkflow } from './termination-watcher.ts';

/** For an activity that calls a forge or a tracker. Temporal tries it again while that is down, or when its limit ends. */
export function withForge<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  return withHeartbeat((signal) =>
    work(signal).catch((error: unknown) => {
      if (!(error instanceof ServiceUnavailable)) throw error;
      throw tryAgain(masked(error.message), error.until && Math.max(error.until - Date.now(), 1000));
    }),
  );
}

/** Has Temporal run the activity again, after this delay or else its usual one. That adds nothing to the history. */
export function tryAgain(message: string, nextRetryDelay?: number): ApplicationFailure {
  return ApplicationFailure.create({ message, type: 'TryAgain', nextRetryDelay, category: 'BENIGN' });
}

/** The run as its memo has it now. */
export async function liveView({ project }: RunFiles): Promise<RunView | undefined> {
  return viewFromMemo((await describeWorkflow(Context.current().client, project.workflowId))?.memo);
}
