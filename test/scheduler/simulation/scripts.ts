// The story, merge and wave workflows, cut down to what they say to the run. A script yields a request, or a time to pass.
import type { AgentFault } from '../../../src/domain/agent-reply.ts';
import { addUsage, NO_USAGE } from '../../../src/domain/usage.ts';
import type {
  ChildOutcome,
  ChildRequest,
  Landing,
  MergeInput,
  StoryInput,
  WaveInput,
} from '../../../src/domain/workflow-messages.ts';
import { CAPPABLE, PLAIN, turnFor } from '../inputs.ts';
import { Halted, type SimulatedChild } from './child.ts';

export type Script<Result = ChildOutcome> = Generator<ChildRequest | number, Result>;

const ATTEMPTS = 2;
const FAULTS: AgentFault['kind'][] = [
  'transient',
  'rate-limit',
  'quota',
  'login',
  'overage',
  'refused',
  'missing',
];

export function* story(child: SimulatedChild, input: StoryInput): Script {
  const { world } = child;
  const { story: id, occasion, revision, tip: base } = input;
  const { paths = [], planned = [], asks, conflicts = [] } = world.stories.get(id)!;
  const claim = paths.length > 0 ? paths : planned;
  const work = { base, commit: revision ? `${id} ${revision}` : id };
  yield world.random.between(1, 500);
  if (occasion !== 'revise') yield* call(child, 'plan', { step: 'planning' });
  yield* call(child, 'implement', { claim, isAttempt: true });

  for (let reds = 0; ;) {
    child.tell({ type: 'step', step: 'checking' });
    yield world.random.between(1000, 60_000);
    if (world.happens('red')) {
      if (++reds % ATTEMPTS === 0 && occasion === 'first' && world.random.chance(0.5))
        return split(child, input);
      if (reds % ATTEMPTS === 0) yield* ask(child, 'stuck');
      yield* call(child, 'implement', { claim, isAttempt: true });
      continue;
    }
    yield* call(child, 'qa', { step: 'judging' });
    if (asks) yield* ask(child, 'merge');
    const { tip, bounce } = yield { kind: 'landing', submission: { story: id, work: { ...work } } };
    if (!bounce) return { kind: 'done' };
    work.base = tip;
    if (bounce.conflicts) conflicts.shift();
    yield* call(child, bounce.conflicts ? 'resolve' : 'implement', { claim }, bounce.conflicts);
  }
}

export function* merge(child: SimulatedChild, { tip, batch, unfinished }: MergeInput): Script {
  const { world } = child;
  if (unfinished) return yield* moveBranch(child, tip, unfinished);
  yield world.random.between(100, 60_000);
  const clean = batch.filter(({ story }) => {
    const [conflicts] = world.stories.get(story)!.conflicts ?? [];
    if (conflicts) child.tell({ type: 'bounced', story, bounce: { summary: 'It conflicts', conflicts } });
    return !conflicts;
  });
  const green = world.happens('red') ? world.random.between(0, clean.length) : clean.length;
  if (green > 0) {
    const stories = clean.slice(0, green).map(({ story, work }) => ({ id: story, commit: work.commit }));
    const landing = { tip: `tip of ${child.owner}`, stories };
    if (!(yield { kind: 'move', landing }).cleared) return { kind: 'done' };
    yield* moveBranch(child, tip, landing);
  }
  const culprit = clean[green]?.story;
  if (culprit)
    child.tell({ type: 'bounced', story: culprit, bounce: { summary: 'It is red', evidence: 'log' } });
  return { kind: 'done' };
}

export function* wave(child: SimulatedChild, { wave: name, checkpoint }: WaveInput): Script {
  const { world } = child;
  for (let fixRounds = 0; ;) {
    const { landed, tally } = yield { kind: 'lull' };
    if (landed.length > 0) yield* call(child, 'review', { step: undefined });
    world.reviewed.push(...landed.map(({ id }) => id));
    if (landed.length > 0 && fixRounds++ === 0 && world.happens('red')) {
      child.tell({ type: 'stories', seeds: [world.addStory(name)] });
    } else if (tally) {
      if (checkpoint) yield* ask(child, 'wave');
      return { kind: 'done' };
    }
  }
}

function* call(child: SimulatedChild, role: string, want, conflicts?: string[]): Script<void> {
  const { world } = child;
  for (let { isAttempt } = want; ; isAttempt = false) {
    const actors = role === 'qa' ? [CAPPABLE, PLAIN] : [PLAIN];
    const { id: turn } = yield turnFor(role, { ...want, actors, isAttempt });
    const usage = { ...NO_USAGE, calls: 1, costUsd: world.random.between(1, 4) / 4 };
    child.usage = addUsage(child.usage, usage);
    child.call = { writes: want.claim, resolves: conflicts };
    yield world.random.between(1000, 120_000);
    child.call = undefined;
    const fault = world.happens('providerFault') ? faultAt(world) : undefined;
    child.tell({ type: 'spent', turn, usage, fault });
    if (fault) continue;
    if (!world.happens('question')) return;
    yield* ask(child, 'question');
  }
}

function faultAt({ random, run }: SimulatedChild['world']): AgentFault {
  const retryAt = random.chance(0.3) ? run.now + random.between(-1000, 600_000) : undefined;
  return { kind: random.oneOf(FAULTS), message: 'No', retryAt };
}

/** A person repeats the question in the answer, which shows whose ask it was meant for. */
function* ask(child: SimulatedChild, kind: 'stuck' | 'merge' | 'question' | 'wave'): Script<void> {
  const question = `Question ${child.requests + 1} of ${child.owner}`;
  const { verb, text } = yield {
    kind: 'ask',
    question: { kind, text: question, choices: { approve: 'yes', reject: 'no' } },
  };
  if (verb !== 'expired' && text !== question)
    throw new Error(`"${question}" was opened by the answer to "${text}"`);
  if (verb !== 'approve') throw new Halted('Given up');
}

function split(child: SimulatedChild, { story: id }: StoryInput): ChildOutcome {
  const { world } = child;
  if (id.startsWith('N')) return { kind: 'halted', reason: 'A part is not split again' };
  const seeds = [1, 2].map(() => world.addStory(world.stories.get(id)!.wave));
  child.tell({ type: 'stories', seeds });
  return { kind: 'split', parts: seeds.map((part) => part.id) };
}

function* moveBranch(child: SimulatedChild, from: string, landing: Landing): Script {
  child.isCancellable = false;
  yield child.world.random.between(10, 500);
  child.world.branch.move(from, landing);
  yield child.world.random.between(10, 500);
  child.tell({ type: 'landed', landing });
  return { kind: 'done' };
}
