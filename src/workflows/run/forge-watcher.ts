import { CancellationScope, isCancellation, sleep } from '@temporalio/workflow';
import type { RunRef } from '../../activities/run-files.ts';
import { notice } from '../../scheduler/decisions.ts';
import type { RunState } from '../../scheduler/run-state.ts';
import { activities, causeOf, FORGE_RETRIES } from '../activities.ts';
import { Inbox } from './inbox.ts';

/** One activity keeps issues and pull requests in step with the run. It polls by retries, which add nothing to the history. */
export class ForgeWatcher {
  private scope?: CancellationScope;
  private lastFault?: string;

  constructor(private readonly inbox: Inbox) {}

  set({ policy, rules, epoch }: RunState): void {
    if (this.scope || !(policy.hasTracker ?? policy.pullRequests)) return;
    this.scope = new CancellationScope();
    this.scope.run(() => this.follow({ rules, epoch })).catch(() => undefined);
  }

  /** The run's last round is part of closing it. */
  stop(): void {
    this.scope?.cancel();
  }

  private async follow(ref: RunRef): Promise<never> {
    let outage: string | undefined;
    for (;;) {
      try {
        outage = await activities('follow the forge', FORGE_RETRIES).followForge(ref, outage !== undefined);
        const text = outage
          ? `Issues and pull requests wait, while stories go on: ${outage}`
          : 'Issues and pull requests are up to date again.';
        this.inbox.post((run) => notice(run, 'warning', text));
      } catch (error) {
        this.warn(error);
        await sleep('30s', { summary: 'follow the forge again' });
      }
    }
  }

  private warn(error: unknown): void {
    if (isCancellation(error)) throw error;
    const text = `Issues and pull requests are not kept up to date: ${causeOf(error)}`;
    if (text !== this.lastFault) this.inbox.post((run) => notice(run, 'warning', text));
    this.lastFault = text;
  }
}
