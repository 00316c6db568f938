import { ActivityCancellationType, type ActivityOptions, proxyActivities } from '@temporalio/workflow';
import type { WorkerActivities } from '../activities/machines/index.ts';

/**
 * Temporal retries an activity only when its worker is lost, which costs nothing: the retry attaches to the same
 * jobs. Jobs keep their own deadlines, and an activity's own error comes back at once, as not retryable.
 */
export function activities(summary: string, options: ActivityOptions = {}): WorkerActivities {
  return proxyActivities<WorkerActivities>({
    summary: summary.slice(0, 120),
    startToCloseTimeout: '365 days',
    heartbeatTimeout: '5s',
    retry: { initialInterval: '200ms', maximumInterval: '1s' },
    // A cancelled workflow ends its own jobs, and need not wait for their watchers to hear of it.
    cancellationType: ActivityCancellationType.TRY_CANCEL,
    ...options,
  });
}
