import {
  ActivityCancellationType,
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  rootCause,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { WorkerActivities } from '../activities/machines/index.ts';
import type { FaultDetails } from '../domain/machine-fault.ts';

/** A step that stalls or kills its worker would do so each time. */
const MOST_ATTEMPTS = 10;

/** For activities that call a forge or a tracker, and fail as retryable while it is down. One may name its own delay. */
export const FORGE_RETRIES: ActivityOptions = { retry: { initialInterval: '1s', maximumInterval: '1m' } };

/**
 * Temporal retries an activity only when its worker is lost, which costs nothing: the retry attaches to the same
 * jobs. Jobs keep their own deadlines, and an activity's own error comes back at once, as not retryable.
 */
export function activities(summary: string, options: ActivityOptions = {}): WorkerActivities {
  return proxyActivities<WorkerActivities>({
    summary: summary.slice(0, 120),
    startToCloseTimeout: '365 days',
    heartbeatTimeout: '5s',
    retry: { initialInterval: '200ms', maximumInterval: '1s', maximumAttempts: MOST_ATTEMPTS },
    // A cancelled workflow ends its own jobs, and need not wait for their watchers to hear of it.
    cancellationType: ActivityCancellationType.TRY_CANCEL,
    ...options,
  });
}

/**
 * For what takes a moment and starts no job. It adds one event to the history, where an activity adds six. It is tried
 * once, and is cancelled when its worker shuts down, so every caller needs another way for when it fails.
 */
export function localActivities(summary: string): WorkerActivities {
  return proxyLocalActivities<WorkerActivities>({
    summary: summary.slice(0, 120),
    startToCloseTimeout: '4s',
    retry: { maximumAttempts: 1 },
    cancellationType: ActivityCancellationType.TRY_CANCEL,
  });
}

export function causeOf(error: unknown): string {
  if (!(error instanceof ActivityFailure)) return String(error);
  const isSilent = error.cause instanceof TimeoutFailure && error.cause.timeoutType === 'HEARTBEAT';
  return isSilent
    ? `Its worker died or stopped answering ${MOST_ATTEMPTS} times. \`tidemill doctor --bundle\` collects the worker's log.`
    : (rootCause(error) ?? String(error));
}

export function faultDetailsOf(error: unknown): FaultDetails {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  return (cause instanceof ApplicationFailure && (cause.details?.[0] as FaultDetails | undefined)) || {};
}

export function ignoreFailure(error: unknown): undefined {
  if (isCancellation(error)) throw error;
  return undefined;
}
