import { ownerName } from '../domain/child-ids.ts';
import { NO_USAGE } from '../domain/usage.ts';
import type { ChildOutcome, WaveIdle, WaveOutline } from '../domain/workflow-messages.ts';
import { childInput, childNamed, hasLocalWork, type WaveChild } from './children.ts';
import { grant, halt, requestsFor } from './requests.ts';
import { type RunState, STOPPED, type StoryRow, type WaveRow } from './run-state.ts';
import { addStories, dependantsOf, hasEnded, isUnstarted, reviseGraph } from './stories.ts';

export function addWaves(run: RunState, outlines: WaveOutline[]): void {
  for (const { stories, ...wave } of outlines) {
    // Stories that this run will not work on come in a wave with no name, which is never started or shown.
    if (wave.name) run.waves.push({ ...wave, state: 'waiting', starts: 0 });
    addStories(run, wave.name, stories);
  }
  reviseGraph(run);
}

/** The waves whose stories may start: all of them, but for those behind a checkpoint that is still to be passed. */
export function admittedWaves(run: RunState): Set<string> {
  const barrier = run.waves.findIndex((wave) => holdsLaterWaves(run, wave));
  // A sweep is added last but is about earlier work, and behind a rejected checkpoint it would wait for ever.
  const admitted = run.waves.filter(
    ({ purpose }, index) => barrier < 0 || index <= barrier || purpose === 'sweep',
  );
  return new Set(admitted.map(({ name }) => name));
}

export function isInferringOrder({ waves }: RunState): boolean {
  return waves.some(({ purpose, state }) => purpose === 'order' && state !== 'passed');
}

/** A wave gets a workflow with its first story, and another if a story of it is taken up after it ended. */
export function startWaves(run: RunState): void {
  if (run.sweepDue && maySweep(run)) {
    run.sweepDue = false;
    addWaves(run, [
      { name: `sweep-${++run.counts.sweeps}`, purpose: 'sweep', checkpoint: false, stories: [] },
    ]);
  }
  const active = new Set<string>();
  for (const row of run.stories.values()) {
    const isAtWork = !isUnstarted(row) && !hasEnded(row) && row.plan !== 'making';
    if (isAtWork || (row.unreviewed && run.policy.plan !== 'only')) active.add(row.wave);
  }
  for (const wave of run.waves) {
    const makesStories = wave.purpose !== 'backlog' && wave.starts === 0;
    if (wave.state !== 'open' && (makesStories || active.has(wave.name))) startWave(run, wave);
  }
}

/** Tells each waiting wave when none of its stories can move without a person. */
export function wakeIdleWaves(run: RunState): void {
  const requests = requestsFor(run, 'lull');
  if (requests.length === 0) return;
  const rows = [...run.stories.values()];
  const moving = movingWaves(run);
  const goesNoFurther = deadEndsOf(run);
  for (const request of requests) {
    const child = childNamed(run, request.owner);
    if (run.phase === 'stopping') halt(run, request, STOPPED);
    else if (child?.kind === 'wave' && !moving.has(child.wave)) {
      const members = rows.filter(({ wave }) => wave === child.wave);
      const idle = idleStateOf(run, members, members.every(goesNoFurther));
      if (idle.landed.length === 0 && !idle.tally) continue;
      for (const row of members)
        if (row.unreviewed) run.stories.set(row.id, { ...row, unreviewed: undefined });
      grant(run, request, idle);
    }
  }
}

/** The open waves that have reviewed all that has landed, and can do no more without a person. */
export function idleWaves(run: RunState): Set<string> {
  const moving = movingWaves(run);
  const waiting = requestsFor(run, 'lull').map(({ owner }) => childNamed(run, owner));
  return new Set(
    waiting.flatMap((child) => (child?.kind === 'wave' && !moving.has(child.wave) ? child.wave : [])),
  );
}

export function endWave(run: RunState, { wave: name, haltedByStop }: WaveChild, outcome: ChildOutcome): void {
  const wave = run.waves.find((other) => other.name === name);
  const isCutShort = outcome.kind === 'cut-off' || (outcome.kind === 'halted' && haltedByStop);
  // One that a stop has cut short stays open, which the report calls not reviewed to the end.
  if (!wave || (run.phase === 'stopping' && isCutShort)) return;
  const failure = 'reason' in outcome ? outcome.reason : wave.reason;
  replaceWave(run, { ...wave, state: failure === undefined ? 'passed' : 'failed', reason: failure });
  if (run.policy.sweep !== 'never' && wave.purpose !== 'sweep' && wave.purpose !== 'order')
    run.sweepDue = true;
}

function movingWaves(run: RunState): Set<string> {
  const rows = [...run.stories.values()];
  const behindAsks = dependantsOf(
    run,
    rows.filter(({ state }) => state === 'asking'),
  );
  const goesNoFurther = deadEndsOf(run);
  const isStill = (row: StoryRow): boolean =>
    goesNoFurther(row) || row.state === 'asking' || behindAsks.has(row.id);
  return new Set(rows.filter((row) => !isStill(row)).map(({ wave }) => wave));
}

/** Tells whether a story has ended, or will not start in this run. */
function deadEndsOf(run: RunState): (row: StoryRow) => boolean {
  const startsNothing = run.windingDown !== undefined || run.policy.plan === 'only';
  // A later wave may be open already when a checkpoint is rejected, as after a retry in the earlier one.
  const isRejected =
    run.patches.includes('end-behind-rejection') &&
    run.waves.find((wave) => holdsLaterWaves(run, wave))?.state === 'failed';
  const admitted = isRejected ? admittedWaves(run) : undefined;
  return (row) => hasEnded(row) || (isUnstarted(row) && (startsNothing || admitted?.has(row.wave) === false));
}

function startWave(run: RunState, wave: WaveRow): void {
  const starts = wave.starts + 1;
  const owner = ownerName('wave', wave.name, starts);
  replaceWave(run, { ...wave, state: 'open', starts });
  run.children.push({ kind: 'wave', owner, wave: wave.name, usage: NO_USAGE });
  run.effects.push({
    type: 'start',
    workflow: 'wave',
    input: {
      ...childInput(run, owner),
      wave: wave.name,
      // A wave that is taken up again has made its stories already.
      purpose: starts === 1 ? wave.purpose : 'backlog',
      checkpoint: wave.checkpoint,
      policies: run.policy.repositories,
    },
  });
}

function idleStateOf(run: RunState, members: StoryRow[], allOver: boolean): WaveIdle {
  const landed = members.flatMap(({ id, commit, revisions, repository, unreviewed }) =>
    unreviewed && commit ? [{ id, commit, revisions: revisions?.commits, repository }] : [],
  );
  return {
    landed,
    tips: run.tips,
    tally: allOver ? { unstarted: members.filter(isUnstarted).length } : undefined,
  };
}

function holdsLaterWaves(run: RunState, wave: WaveRow): boolean {
  if (wave.state === 'passed') return false;
  if (wave.purpose === 'order') return true;
  if (!wave.checkpoint) return false;
  // One whose stories are all blocked will never start, and so never be approved.
  return wave.starts > 0 || [...run.stories.values()].some((row) => row.wave === wave.name && !hasEnded(row));
}

function maySweep(run: RunState): boolean {
  if (run.waves.some(({ purpose, state }) => purpose === 'sweep' && state === 'open')) return false;
  return run.policy.sweep === 'wave' || !hasLocalWork(run);
}

function replaceWave(run: RunState, wave: WaveRow): void {
  run.waves = run.waves.map((other) => (other.name === wave.name ? wave : other));
}
