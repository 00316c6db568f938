// A story that works on another machine. Its workflow stays with the run; each step goes to that machine's task
// queue, between a transfer that the run's machine sends and one that it collects.
import { ActivityFailure, isCancellation, TimeoutFailure } from '@temporalio/workflow';
import type { Activities } from '../../activities/index.ts';
import type { WorkerActivities } from '../../activities/machines/index.ts';
import type { RemoteCall } from '../../activities/machines/other-machine.ts';
import type { RemoteStory } from '../../activities/machines/transfers.ts';
import type { StepId } from '../../domain/agent-call.ts';
import { firstOwnerOf } from '../../domain/child-ids.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import type { ChildInput, EvidenceFile, StoryInput } from '../../domain/workflow-messages.ts';
import { activities, ignoreFailure } from '../activities.ts';
import type { RunChannel } from './run-channel.ts';

/** The machine has stayed away for too long. */
export class MachineLost extends Error {}

/** They write the run's records and stories, which only its own machine has. */
const ON_RUN_MACHINE: (keyof Activities)[] = ['addProposed', 'listActions'];
/** They need no transfer, and a story can do without them. */
const BEST_EFFORT: (keyof Activities)[] = ['interruptCall', 'releaseWorktree'];
/** A worker that is there takes a task at once. */
const QUICK_START = { scheduleToStartTimeout: 10_000 };

/**
 * The other machine that takes this workflow, if any does. Only a story's first workflow moves: a retry reads the
 * user's checkout, and a story that has lost one machine does not risk another.
 */
export async function chooseMachine(
  input: ChildInput | StoryInput,
  run: RunChannel,
): Promise<OtherMachineClient | undefined> {
  if (!('story' in input) || input.policy.hostTimeout === undefined) return undefined;
  const { runId, rules, epoch, owner, story, occasion, repository } = input;
  if (occasion !== 'first' || owner !== firstOwnerOf(owner) || repository !== HOME_REPOSITORY)
    return undefined;

  const remoteStory = { runId, rules, epoch, owner, story };
  for (const absent: string[] = []; ;) {
    const choice = await activities(`${story} · choose a machine`)
      .placeStory(remoteStory, absent)
      .catch(ignoreFailure);
    if (choice?.warning) run.warn(choice.warning);
    if (!choice?.queue) return undefined;
    const taskQueue = choice.queue;
    const name = await moveStory(remoteStory, taskQueue, run);
    if (name) {
      if (choice.isFirst) run.inform(`${name} has joined the run.`);
      return new OtherMachineClient(name, remoteStory, {
        taskQueue,
        scheduleToStartTimeout: input.policy.hostTimeout,
      });
    }
    absent.push(taskQueue);
  }
}

/** Gives the machine's name once it has the rules, the story and its saved work. */
async function moveStory(
  remoteStory: RemoteStory,
  taskQueue: string,
  run: RunChannel,
): Promise<string | undefined> {
  const summary = `${remoteStory.story} · move to another machine`;
  try {
    const transfer = await activities(`${summary}: send`).sendAdmission(remoteStory);
    return await activities(summary, { taskQueue, ...QUICK_START }).admit(remoteStory, transfer);
  } catch (error) {
    if (isCancellation(error) || !(error instanceof ActivityFailure)) throw error;
    const text = `Another machine could not take ${remoteStory.story}. ${error.cause?.message ?? error.message}`;
    if (!isTimeout(error)) run.warn(text);
    return undefined;
  }
}

export class OtherMachineClient {
  private isLost = false;

  constructor(
    readonly name: string,
    private readonly remoteStory: RemoteStory,
    private readonly route: { taskQueue: string; scheduleToStartTimeout: number },
  ) {}

  /** The usual activities, each taken where it belongs. */
  activities(summary: string): Activities {
    return new Proxy(activities(summary), {
      get: (local, name: keyof Activities) =>
        ON_RUN_MACHINE.includes(name)
          ? local[name]
          : (step: StepId, input: unknown) => this.take(summary, { name, step, input }),
    });
  }

  /** Has the story's jobs ended there, and what they left sent back. */
  async leave(summary: string): Promise<void> {
    if (this.isLost) return;
    const transfer = await this.onMachine(
      summary,
      (machine) => machine.seeOff(this.remoteStory),
      QUICK_START,
    );
    await activities(`${summary}: collect`).collect(this.remoteStory, transfer);
  }

  private async take(summary: string, remoteCall: RemoteCall): Promise<unknown> {
    const { remoteStory } = this;
    if (BEST_EFFORT.includes(remoteCall.name))
      return activities(summary, { ...this.route, ...QUICK_START })
        .runErrand(remoteCall)
        .catch(ignoreFailure);

    const sender = activities(`${summary}: send`);
    const input = await sender.sendSupplies(remoteStory, othersEvidence(remoteCall.input, remoteStory.owner));
    const { result, parcel: transfer } = await this.onMachine(summary, (machine) =>
      machine.takeStep(remoteStory, input, remoteCall),
    );
    await activities(`${summary}: collect`).collect(remoteStory, transfer);
    return result;
  }

  /** A step whose worker has died is scheduled again, so a machine that is gone shows as a step that nobody starts. */
  private async onMachine<Result>(
    summary: string,
    call: (machine: WorkerActivities) => Promise<Result>,
    options: Partial<typeof QUICK_START> = {},
  ): Promise<Result> {
    try {
      return await call(activities(`${summary}, on ${this.name}`, { ...this.route, ...options }));
    } catch (error) {
      if (!isTimeout(error)) throw error;
      this.isLost = true;
      throw new MachineLost(`${this.name} has stayed away for too long`);
    }
  }
}

/** The evidence files that a step's input names and that another workflow made, such as the merge's reason for sending it back. */
function othersEvidence(input: unknown, owner: string): EvidenceFile[] {
  const named = JSON.stringify(input ?? null).match(/(?<=")steps\/[^"\\]+\.md(?=")/g) ?? [];
  return [...new Set(named)].filter((file) => !file.startsWith(`steps/${owner}/`));
}

function isTimeout(error: unknown): boolean {
  return error instanceof ActivityFailure && error.cause instanceof TimeoutFailure;
}
