// A story that works on another machine. Its workflow stays with the run; each step goes to that machine's task
// queue, between a parcel that the run's machine sends and one that it collects.
import { ActivityFailure, isCancellation, TimeoutFailure } from '@temporalio/workflow';
import type { Activities } from '../../activities/index.ts';
import type { Step } from '../../domain/call.ts';
import type { ChildInput, Exhibit, StoryInput } from '../../domain/protocol.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import type { Errand } from '../../hosts/guest.ts';
import type { HostActivities } from '../../hosts/index.ts';
import type { Visit } from '../../hosts/parcels.ts';
import { activities } from '../activities.ts';
import type { Link } from './link.ts';

/** The machine has stayed away for too long. */
export class Stranded extends Error {}

/** They write the run's records and stories, which only its own machine has. */
const AT_HOME: (keyof Activities)[] = ['addProposed', 'listActions'];
/** They need no parcel, and a story can do without them. */
const COURTESIES: (keyof Activities)[] = ['interruptCall', 'releaseWorktree'];
/** A worker that is there takes a task at once. */
const PROMPTLY = { scheduleToStartTimeout: 10_000 };

/**
 * The other machine that takes this workflow, if any does. Only a story's first workflow travels: a retry reads the
 * user's checkout, and a story that was stranded once is not stranded again.
 */
export async function findHost(input: ChildInput | StoryInput, run: Link): Promise<Host | undefined> {
  if (!('story' in input) || input.policy.hostTimeout === undefined) return undefined;
  const { runId, rules, epoch, owner, story, occasion, repository } = input;
  if (occasion !== 'first' || /~\d+$/.test(owner) || repository !== HOME_REPOSITORY) return undefined;

  const visit = { runId, rules, epoch, owner, story };
  for (const absent: string[] = []; ;) {
    const place = await activities(`${story} · choose a machine`).placeStory(visit, absent).catch(shrug);
    if (place?.warning) run.tell({ type: 'notice', kind: 'warning', text: place.warning });
    if (!place?.queue) return undefined;
    const taskQueue = place.queue;
    const name = await admit(visit, taskQueue, run);
    if (name) {
      if (place.isFirst) run.tell({ type: 'notice', kind: 'info', text: `${name} has joined the run.` });
      return new Host(name, visit, { taskQueue, scheduleToStartTimeout: input.policy.hostTimeout });
    }
    absent.push(taskQueue);
  }
}

/** Gives the machine's name once it has the rules, the story and its saved work. */
async function admit(visit: Visit, taskQueue: string, run: Link): Promise<string | undefined> {
  const summary = `${visit.story} · move to another machine`;
  try {
    const admission = await activities(`${summary}: send`).sendAdmission(visit);
    return await activities(summary, { taskQueue, ...PROMPTLY }).admit(visit, admission);
  } catch (error) {
    if (isCancellation(error) || !(error instanceof ActivityFailure)) throw error;
    const text = `Another machine could not take ${visit.story}. ${error.cause?.message ?? error.message}`;
    if (!isTimeout(error)) run.tell({ type: 'notice', kind: 'warning', text });
    return undefined;
  }
}

export class Host {
  private isLost = false;

  constructor(
    readonly name: string,
    private readonly visit: Visit,
    private readonly route: { taskQueue: string; scheduleToStartTimeout: number },
  ) {}

  /** The usual activities, each taken where it belongs. */
  activities(summary: string): Activities {
    return new Proxy(activities(summary), {
      get: (home, name: keyof Activities) =>
        AT_HOME.includes(name)
          ? home[name]
          : (step: Step, input: unknown) => this.take(summary, { name, step, input }),
    });
  }

  /** Has the story's jobs ended there, and what they left brought home. */
  async leave(summary: string): Promise<void> {
    if (this.isLost) return;
    const parcel = await this.there(summary, (guest) => guest.seeOff(this.visit), PROMPTLY);
    await activities(`${summary}: collect`).collect(this.visit, parcel);
  }

  private async take(summary: string, errand: Errand): Promise<unknown> {
    const { visit } = this;
    if (COURTESIES.includes(errand.name))
      return activities(summary, { ...this.route, ...PROMPTLY })
        .runErrand(errand)
        .catch(shrug);

    const sender = activities(`${summary}: send`);
    const supplies = await sender.sendSupplies(visit, othersExhibits(errand.input, visit.owner));
    const { result, parcel } = await this.there(summary, (guest) => guest.takeStep(visit, supplies, errand));
    await activities(`${summary}: collect`).collect(visit, parcel);
    return result;
  }

  /** A step whose worker has died is scheduled again, so a machine that is gone shows as a step that nobody starts. */
  private async there<Result>(
    summary: string,
    call: (guest: HostActivities) => Promise<Result>,
    patience: Partial<typeof PROMPTLY> = {},
  ): Promise<Result> {
    try {
      return await call(activities(`${summary}, on ${this.name}`, { ...this.route, ...patience }));
    } catch (error) {
      if (!isTimeout(error)) throw error;
      this.isLost = true;
      throw new Stranded(`${this.name} has stayed away for too long`);
    }
  }
}

/** The exhibits that a step's input names and that another workflow made, such as the merge's reason for a bounce. */
function othersExhibits(input: unknown, owner: string): Exhibit[] {
  const named = JSON.stringify(input ?? null).match(/(?<=")steps\/[^"\\]+\.md(?=")/g) ?? [];
  return [...new Set(named)].filter((exhibit) => !exhibit.startsWith(`steps/${owner}/`));
}

function isTimeout(error: unknown): boolean {
  return error instanceof ActivityFailure && error.cause instanceof TimeoutFailure;
}

function shrug(error: unknown): undefined {
  if (isCancellation(error)) throw error;
  return undefined;
}
