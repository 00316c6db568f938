// Plays the run's children as generators that speak its protocol, so that its decisions run with no Temporal.
import { NO_USAGE } from '../../src/domain/usage.ts';
import type {
  ChildOutcome,
  ChildReport,
  ChildRequest,
  Grant,
  MergeInput,
  StoryInput,
} from '../../src/domain/workflow-messages.ts';
import { receiveMessage } from '../../src/scheduler/child-messages.ts';
import { decideNext, isOver } from '../../src/scheduler/decide-next.ts';
import type { Effect, RunState } from '../../src/scheduler/run-state.ts';
import { finalView } from '../../src/scheduler/run-view.ts';
import { steer } from '../../src/scheduler/user-signals.ts';
import { type Seed, stageRun, turnFor } from './inputs.ts';

export interface Part extends Seed {
  /** The paths of each plan that it makes, in turn. */
  plans?: string[][];
  /** It asks a person before each merge, and hears this. */
  asks?: 'approve' | 'reject';
  /** The files in which the merge finds it in conflict, each time that it resolves. */
  conflicts?: string[][];
}

export interface Options {
  concurrency?: number;
  calls?: number;
  checkpoints?: boolean;
  /** Whether people answer while other things happen. Otherwise they answer only when nothing else can. */
  attended?: boolean;
  /** Chooses which of the things that could happen next does. */
  choices?: number[];
  /** Sees the run after each of its decisions. */
  watch?: (run: RunState, simulation: Simulation) => void;
}

type Script = Generator<
  ChildRequest | undefined,
  ChildOutcome,
  Grant<'landing'> & Grant<'ask'> & Grant<'move'> & Grant<'lull'>
>;

interface Player {
  owner: string;
  script: Script;
  outbox: ChildReport[];
  wants: number;
}

const MOST_EVENTS = 5000;

export function simulate(parts: Part[], options: Options = {}) {
  const simulation = new Simulation(parts, options);
  return { view: simulation.play(), ...simulation.log };
}

class Simulation {
  readonly log = { started: [] as string[], landed: [] as string[], reviewed: [] as string[] };
  /** By story: the paths of the writing call, or the files of the resolution, that is under way. */
  readonly writing = new Map<string, string[]>();
  readonly resolving = new Map<string, string[]>();
  private readonly run: RunState;
  private readonly players = new Map<string, Player>();
  private readonly pending: (() => void)[] = [];
  private readonly resolved = new Map<string, number>();

  constructor(
    private readonly parts: Part[],
    private readonly options: Options,
  ) {
    const { concurrency = 4, calls, checkpoints } = options;
    this.run = stageRun(parts, { concurrency, budget: { calls }, checkpoints, steps: ['plan', 'review'] });
  }

  play() {
    const { run, pending } = this;
    const { choices = [], attended, watch } = this.options;
    for (; run.now < MOST_EVENTS; run.now++) {
      decideNext(run);
      for (const effect of run.effects.splice(0)) this.perform(effect);
      watch?.(run, this);
      if (isOver(run)) return finalView(run);
      const candidates = pending.length + (attended && run.asks.length > 0 ? 1 : 0);
      const [event] = pending.splice((choices[run.now % choices.length] ?? 0) % candidates, 1);
      if (event) event();
      else this.consultPerson();
    }
    throw new Error('The run does not end');
  }

  private consultPerson() {
    const [ask] = this.run.asks;
    if (!ask) throw new Error(`The run is stuck with ${JSON.stringify(this.run.requests)}`);
    const verb = ask.kind === 'budget' ? 'reject' : (this.partOf(ask.story)?.asks ?? 'approve');
    steer(this.run, verb, { ask: ask.id });
  }

  private perform(effect: Effect) {
    if (effect.type === 'start') {
      const { owner } = effect.input;
      const player = { owner, outbox: [], wants: 0 } as unknown as Player;
      if (effect.workflow === 'story') player.script = this.story(player, effect.input);
      else player.script = effect.workflow === 'merge' ? this.merge(player, effect.input) : this.wave(player);
      if (effect.workflow === 'story') this.log.started.push(effect.input.story);
      this.players.set(owner, player);
      this.pending.push(() => this.advance(player));
    } else if (effect.type === 'instruct') {
      const { owner, instruction } = effect;
      const player = this.players.get(owner)!;
      if (instruction.type === 'grant') this.pending.push(() => this.advance(player, instruction.grant));
      if (instruction.type === 'halt')
        this.pending.push(() =>
          this.send(player, { type: 'ended', outcome: { kind: 'halted', reason: 'Halted' } }),
        );
    }
  }

  /** A script yields what it wants of the run, or nothing while time passes. */
  private advance(player: Player, grant?: Grant) {
    const { done, value } = player.script.next(grant as never);
    if (done) this.send(player, { type: 'ended', outcome: value });
    else if (value) this.send(player, { type: 'want', id: ++player.wants, want: value });
    else {
      this.send(player);
      this.pending.push(() => this.advance(player));
    }
  }

  private send({ owner, outbox }: Player, ...last: ChildReport[]) {
    receiveMessage(this.run, { epoch: this.run.epoch, from: owner, reports: [...outbox.splice(0), ...last] });
  }

  private *story(player: Player, { story }: StoryInput): Script {
    const { paths = [], plans = [[]], asks, conflicts = [] } = this.partOf(story)!;
    let claim = paths;
    for (const planned of plans) {
      yield* this.call(player, 'plan');
      claim = paths.length > 0 ? paths : planned;
      yield* this.call(player, 'implement', { story, claim });
    }
    for (let round = 0; ; round++) {
      if (asks) {
        const { verb } = yield question('question');
        if (verb === 'reject') return { kind: 'halted', reason: 'Given up' };
        yield* this.call(player, 'implement', { story, claim });
      }
      yield;
      const { bounce } = yield {
        kind: 'landing',
        submission: { story, work: { base: 'base', commit: story } },
      };
      if (!bounce) return { kind: 'done' };
      yield* this.call(player, 'resolve', { story, claim, files: conflicts[round] });
      this.resolved.set(story, round + 1);
    }
  }

  private *call(player: Player, role: string, writes?: { story: string; claim: string[]; files?: string[] }) {
    const step = writes ? 'implementing' : 'planning';
    yield turnFor(role, { step, claim: writes?.claim });
    if (writes) this.writing.set(writes.story, writes.claim);
    if (writes?.files) this.resolving.set(writes.story, writes.files);
    yield;
    if (writes) [this.writing, this.resolving].forEach((calls) => calls.delete(writes.story));
    player.outbox.push({ type: 'spent', turn: player.wants, usage: { ...NO_USAGE, calls: 1 } });
  }

  private *merge({ outbox }: Player, { batch }: MergeInput): Script {
    const stories: { id: string; commit: string }[] = [];
    for (const { story } of batch) {
      const conflicts = this.partOf(story)!.conflicts?.[this.resolved.get(story) ?? 0];
      if (conflicts) outbox.push({ type: 'bounced', story, bounce: { summary: 'It conflicts', conflicts } });
      else stories.push({ id: story, commit: story });
    }
    const landing = { tip: `tip-${this.run.now}`, stories };
    if (stories.length > 0 && (yield { kind: 'move', landing }).cleared) {
      this.log.landed.push(...stories.map(({ id }) => id));
      outbox.push({ type: 'landed', landing });
    }
    return { kind: 'done' };
  }

  private *wave(player: Player): Script {
    for (;;) {
      const { landed, tally } = yield { kind: 'lull' };
      if (landed.length > 0) yield* this.call(player, 'review');
      this.log.reviewed.push(...landed.map(({ id }) => id));
      if (tally && this.options.checkpoints) yield question('wave');
      if (tally) return { kind: 'done' };
    }
  }

  private partOf(story?: string) {
    return this.parts.find(({ id }) => id === story);
  }
}

function question(kind: 'question' | 'wave'): ChildRequest {
  return { kind: 'ask', question: { kind, text: 'Go on?', choices: { approve: 'yes', reject: 'no' } } };
}
