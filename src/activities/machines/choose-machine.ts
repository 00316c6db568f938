import type { Client } from '@temporalio/client';
import { childId } from '../../domain/child-ids.ts';
import { summaryInMemo } from '../../domain/run-memo.ts';
import { messageOf, oneLine } from '../../domain/text.ts';
import { withMutex } from '../../system/mutex.ts';
import { pollersOf } from '../../temporal/pollers.ts';
import { masked } from '../step.ts';
import type { Remote } from './git-remote.ts';
import type { RemoteStory } from './transfers.ts';

export interface MachineChoice {
  /** Another machine's task queue. Without one, the story stays on the run's machine. */
  queue?: string;
  /** Whether it is the first story of the run that goes there. */
  isFirst?: boolean;
  warning?: string;
}

const DEADLINE_MS = 15_000;
const OFFERS_KEPT_MS = 1000;

/** Spreads one run's stories over the machines. A worker that restarts forgets the loads, which only costs balance. */
export class MachineChooser {
  /** Queues by workflow id. */
  private readonly placed = new Map<string, string>();
  /** When a machine that did not take a story had last polled. It gets no story until it polls again. */
  private readonly silent = new Map<string, number>();
  private offers = { queues: [] as string[], until: 0 };
  private hasWarned = false;

  constructor(
    private readonly client: Client,
    private readonly remote: Remote,
    private readonly ownQueue: string,
  ) {}

  /** Gives the machine with the fewest live stories, but for those that this story has found `absent`. */
  place(remoteStory: RemoteStory, absent: string[]): Promise<MachineChoice> {
    return withMutex(`place ${remoteStory.epoch}`, () =>
      this.client.withDeadline(Date.now() + 2 * DEADLINE_MS, () => this.choose(remoteStory, absent)),
    ).catch((error: unknown) => this.warnOnce(error));
  }

  private async choose({ runId, epoch, owner }: RemoteStory, absent: string[]): Promise<MachineChoice> {
    const id = childId(runId, epoch, owner);
    this.placed.set(id, this.ownQueue);
    const machines = await this.presentMachines(absent);
    if (machines.length === 0) return {};

    const live = summaryInMemo((await this.client.workflow.getHandle(runId).describe()).memo)?.children ?? [];
    const load = (queue: string): number =>
      live.filter((other) => other !== id && this.placed.get(other) === queue).length;
    const queue = machines.reduce(
      (best, machine) => (load(machine) < load(best) ? machine : best),
      this.ownQueue,
    );
    if (queue === this.ownQueue) return {};
    const isFirst = ![...this.placed.values()].includes(queue);
    this.placed.set(id, queue);
    return { queue, isFirst };
  }

  private async presentMachines(absent: string[]): Promise<string[]> {
    const present: string[] = [];
    for (const queue of await this.offeredQueues()) {
      const polled = queue === this.ownQueue ? 0 : await this.lastPoll(queue);
      if (absent.includes(queue)) this.silent.set(queue, polled);
      if (polled > (this.silent.get(queue) ?? 0)) present.push(queue);
    }
    return present;
  }

  private async offeredQueues(): Promise<string[]> {
    if (Date.now() < this.offers.until) return this.offers.queues;
    // A remote that hangs holds up one story in so many, and not each in turn.
    this.offers = { queues: [], until: Date.now() + 4 * DEADLINE_MS };
    const queues = await Promise.race([this.remote.offers(), failAfter(DEADLINE_MS)]);
    this.offers = { queues, until: Date.now() + OFFERS_KEPT_MS };
    return queues;
  }

  private async lastPoll(queue: string): Promise<number> {
    return Math.max(0, ...(await pollersOf(this.client, queue)).map(({ lastPollAt }) => lastPollAt));
  }

  private warnOnce(error: unknown): MachineChoice {
    if (this.hasWarned) return {};
    this.hasWarned = true;
    const cause = oneLine(messageOf(error), 400);
    return {
      warning: masked(
        `Stories stay on this machine while no other can be found through \`remote\`: ${cause}`,
      ),
    };
  }
}

function failAfter(ms: number): Promise<never> {
  return new Promise((_, reject) => setTimeout(() => reject(new Error('it does not answer')), ms).unref());
}
