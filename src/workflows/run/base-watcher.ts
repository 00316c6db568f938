import { ActivityFailure, CancellationScope, isCancellation, sleep } from '@temporalio/workflow';
import { followBase } from '../../scheduler/amendments.ts';
import type { RunState } from '../../scheduler/run-state.ts';
import { activities } from '../activities.ts';
import type { Inbox } from './inbox.ts';

/** Under `--watch`, one activity polls until a base moves, so an idle run adds nothing to its history. */
export class BaseWatcher {
  private scope?: CancellationScope;

  constructor(private readonly inbox: Inbox) {}

  set({ policy, windingDown, rules, epoch, seenBases }: RunState): void {
    if (windingDown !== undefined) this.scope?.cancel();
    if (!policy.watch || windingDown !== undefined || this.scope) return;
    this.scope = new CancellationScope();
    void this.scope
      .run(() =>
        activities('watch the base', { heartbeatTimeout: '15s' }).awaitBaseMove({ rules, epoch }, seenBases),
      )
      .catch(async (error: unknown) => {
        if (error instanceof ActivityFailure && !isCancellation(error))
          await sleep('30s', { summary: 'watch the base again' });
        return undefined;
      })
      .then((move) =>
        this.inbox.post((run) => {
          this.scope = undefined;
          if (move) followBase(run, move.repository, move.commit);
        }),
      );
  }
}
