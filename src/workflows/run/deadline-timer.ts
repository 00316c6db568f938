import { CancellationScope, sleep } from '@temporalio/workflow';

/** The run's one durable timer. It is replaced only when its deadline changes, which keeps the history short. */
export class DeadlineTimer {
  private timer?: { at: number; scope: CancellationScope; fired: boolean };

  set(deadline: { at: number; summary: string } | undefined): void {
    if (this.timer?.at === deadline?.at && !this.hasFired()) return;
    this.timer?.scope.cancel();
    this.timer = undefined;
    if (!deadline) return;
    const timer = { at: deadline.at, scope: new CancellationScope(), fired: false };
    this.timer = timer;
    timer.scope
      .run(() => sleep(Math.max(deadline.at - Date.now(), 1), { summary: deadline.summary }))
      .then(() => (timer.fired = true))
      .catch(() => undefined);
  }

  hasFired(): boolean {
    return this.timer?.fired ?? false;
  }
}
