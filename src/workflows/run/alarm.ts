import { CancellationScope, sleep } from '@temporalio/workflow';

/** The run's one durable timer. It is replaced only when its deadline changes, which keeps the history short. */
export class Alarm {
  private timer?: { at: number; scope: CancellationScope; rung: boolean };

  set(deadline: { at: number; summary: string } | undefined): void {
    if (this.timer?.at === deadline?.at && !this.hasRung()) return;
    this.timer?.scope.cancel();
    this.timer = undefined;
    if (!deadline) return;
    const timer = { at: deadline.at, scope: new CancellationScope(), rung: false };
    this.timer = timer;
    timer.scope
      .run(() => sleep(Math.max(deadline.at - Date.now(), 1), { summary: deadline.summary }))
      .then(() => (timer.rung = true))
      .catch(() => undefined);
  }

  hasRung(): boolean {
    return this.timer?.rung ?? false;
  }
}
