// Plays a run to its end with no Temporal: the real scheduler, on a simulated clock, among simulated children and people.
import type { ChildReports, RequestReply } from '../../../src/domain/workflow-messages.ts';
import { endAmendment } from '../../../src/scheduler/amendments.ts';
import { fromCarried, toCarried } from '../../../src/scheduler/carried-state.ts';
import { closeUpdate, receiveMessage } from '../../../src/scheduler/child-messages.ts';
import { decideNext, isOver, nextDeadline } from '../../../src/scheduler/decide-next.ts';
import type { Effect } from '../../../src/scheduler/effects.ts';
import { PATCHES } from '../../../src/scheduler/patches.ts';
import type { RunState } from '../../../src/scheduler/run-state.ts';
import { finalView } from '../../../src/scheduler/run-view.ts';
import { stageRun } from '../inputs.ts';
import { Branch } from './branch.ts';
import { SimulatedChild } from './child.ts';
import { faultsOfEnd, faultsOfMoment } from './invariants.ts';
import { People } from './people.ts';
import { Random } from '../../support/random.ts';
import type { Chances, Scenario, SimulatedStory } from './scenario.ts';
import * as scripts from './scripts.ts';

const MOST_DECISIONS = 50_000;
/** Events this close together reach the run in one workflow task. */
const TASK_MS = 20;

const overTheWire = (value) => JSON.parse(JSON.stringify(value));

/** Throws if a promise is broken, or if the run hangs. `watch` sees the world after each decision. */
export function simulate(scenario: Scenario, watch?: (world: World) => void) {
  const world = new World(scenario);
  return { world, view: world.play(watch) };
}

export class World {
  run: RunState;
  readonly random: Random;
  readonly stories: Map<string, SimulatedStory>;
  readonly children = new Map<string, SimulatedChild>();
  readonly branch = new Branch();
  readonly reviewed: string[] = [];
  /** The stories whose `skip` the run has followed, and that nobody has taken up again. */
  readonly skipped = new Set<string>();
  terminations = 0;
  private readonly people = new People(this);
  /** The soonest comes first. */
  private readonly events: { at: number; happen: () => void }[] = [];
  private readonly updates: (() => void)[] = [];

  constructor(private readonly scenario: Scenario) {
    const { seed = 1, stories, settings } = scenario;
    this.random = new Random(seed);
    this.stories = new Map(structuredClone(stories).map((story) => [story.id, story]));
    this.run = stageRun(stories, { concurrency: 4, steps: ['plan', 'qa', 'review'], ...settings });
  }

  play(watch?: (world: World) => void) {
    for (let decisions = 0; decisions < MOST_DECISIONS; decisions++) {
      this.decide();
      watch?.(this);
      if (isOver(this.run)) {
        const view = finalView(this.run);
        refuse(faultsOfEnd(this, view));
        return view;
      }
      this.disturb();
      this.passTime();
    }
    throw new Error('The run does not end');
  }

  happens(trouble: keyof Chances) {
    return this.random.chance(this.scenario.chances?.[trouble]);
  }

  after(ms: number, happen: () => void) {
    const at = this.run.now + ms;
    this.events.splice(this.events.findLastIndex((event) => event.at <= at) + 1, 0, { at, happen });
  }

  update(message: ChildReports, onResult: (reply?: RequestReply) => void) {
    receiveMessage(this.run, message, 'update');
    this.updates.push(() => {
      const reply = closeUpdate(this.run, message);
      const result = reply && overTheWire(reply);
      this.after(1, () => onResult(result));
    });
  }

  addStory(wave?: string, dependsOn: string[] = []) {
    const id = `N${this.stories.size}`;
    this.stories.set(id, { id, wave, dependsOn });
    return this.outlineOf(id);
  }

  outlineOf(id: string) {
    const { dependsOn = [], priority = 3, paths = [] } = this.stories.get(id)!;
    return { id, dependsOn, priority, paths, repository: '.' };
  }

  private decide() {
    const { run } = this;
    const turns = new Set(run.turns.map(({ owner, id }) => `${owner} ${id}`));
    run.patches = [...PATCHES];
    decideNext(run);
    for (const close of this.updates.splice(0)) close();
    for (const effect of run.effects.splice(0)) this.perform(effect);
    refuse(faultsOfMoment(this, turns));
  }

  private disturb() {
    this.people.look();
    if (this.happens('continueAsNew'))
      this.run = { ...fromCarried(overTheWire(toCarried(this.run))), patches: [...PATCHES] };
    const victim = this.random.oneOf(this.run.children);
    if (!victim || !this.happens('termination') || this.terminations >= 5) return;
    this.terminations++;
    this.children.get(victim.owner)!.terminate();
  }

  private passTime() {
    const { events } = this;
    const deadline = nextDeadline(this.run);
    // People answer in the night only by chance, so an ask may expire first.
    if (events.length === 0 && (!deadline || this.random.chance(0.5)) && this.people.help()) return;
    const at = Math.min(events[0]?.at ?? Infinity, deadline?.at ?? Infinity);
    if (at === Infinity) throw new Error(`The run hangs, with ${JSON.stringify(this.run.requests)}`);
    this.run.now = Math.max(this.run.now, at);
    while (events.length > 0 && events[0].at <= at + TASK_MS) {
      const event = events.shift()!;
      this.run.now = Math.max(this.run.now, event.at);
      event.happen();
    }
  }

  private perform(effect: Effect) {
    const delay = this.random.between(1, 100);
    if (effect.type === 'start') this.start(effect, delay);
    else if (effect.type === 'cancel') this.after(delay, () => this.children.get(effect.owner)!.cancel());
    else if (effect.type === 'amend')
      this.after(delay * 50, () => endAmendment(this.run, this.people.amended(effect.amendment)));
    else if (effect.type === 'instruct' && effect.instruction.type !== 'interrupt') {
      const reply = overTheWire(effect.instruction);
      this.after(delay, () => this.children.get(effect.owner)!.receive(reply));
    }
  }

  private start({ workflow, input }: Extract<Effect, { type: 'start' }>, delay: number) {
    if (this.children.has(input.owner)) throw new Error(`Two workflows are named ${input.owner}`);
    const child = new SimulatedChild(this, input.owner, 'story' in input ? input.story : undefined);
    child.script = scripts[workflow](child, overTheWire(input));
    this.children.set(input.owner, child);
    this.after(delay, () => child.advance());
  }
}

function refuse(faults: string[]) {
  if (faults.length > 0) throw new Error(faults.join('; '));
}
