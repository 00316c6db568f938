// A story's revisions are made one at a time, in the story's own row.
import { whyUnrevised } from '../domain/run-view-helpers.ts';
import type { NextState } from './children.ts';
import type { RevisionQueue, RunState, StoryRow } from './run-state.ts';
import { childOfStory, storyOf, updateStory } from './stories.ts';

const NONE: RevisionQueue = { waiting: [], known: [], commits: [] };

export function isRevising({ revisions }: StoryRow): boolean {
  return revisions?.current !== undefined;
}

/** One that is asked for twice is made once, even if it has landed since the amendment looked. */
export function queueRevisions(run: RunState, id: string, revisions: string[]): void {
  const { waiting, known } = queueOf(run, id);
  const added = revisions.filter((revision) => !known.includes(revision));
  if (added.length === 0) return;
  updateQueue(run, id, { waiting: [...waiting, ...added], known: [...known, ...added] });
  takeUpRevision(run, id);
}

/** A landed story waits again, for its next revision, once its workflow has ended. */
export function takeUpRevision(run: RunState, id: string): void {
  const { state, waited = 0, endedAt = run.now } = storyOf(run, id);
  const [current, ...waiting] = queueOf(run, id).waiting;
  if (current === undefined || state !== 'landed' || childOfStory(run, id)) return;
  updateQueue(run, id, { current, waiting, hasFailed: false });
  updateStory(run, id, {
    state: 'waiting',
    reason: undefined,
    occasion: 'revise',
    selected: true,
    waited: waited + run.now - endedAt,
    endedAt: undefined,
  });
}

export function recordRevision(run: RunState, id: string, commit: string): void {
  updateQueue(run, id, {
    current: undefined,
    hasFailed: false,
    commits: [...queueOf(run, id).commits, commit],
  });
}

/** Gives a story that has no workflow its next state. A revision that goes no further leaves its story landed. */
export function moveStory(run: RunState, id: string, { state, reason }: NextState): void {
  const { current } = queueOf(run, id);
  if (current === undefined || state === 'waiting') return updateStory(run, id, { state, reason });
  // One that only the run's end has cut short is for the next run.
  const isKept = run.windingDown !== undefined && state === 'parked';
  if (!isKept) run.effects.push({ type: 'drop-revision', story: id, id: current });
  updateQueue(run, id, { current: undefined, hasFailed: state === 'parked' });
  updateStory(run, id, { state: 'landed', reason: whyUnrevised(reason ?? state) });
  takeUpRevision(run, id);
}

function queueOf(run: RunState, id: string): RevisionQueue {
  return storyOf(run, id).revisions ?? NONE;
}

function updateQueue(run: RunState, id: string, changes: Partial<RevisionQueue>): void {
  updateStory(run, id, { revisions: { ...queueOf(run, id), ...changes } });
}
