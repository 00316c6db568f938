// What an amendment does to the run's stories and waves.
import { type Amended, GONE } from '../domain/amendments.ts';
import { inDependencyOrder } from '../domain/story-graph.ts';
import { oneLine } from '../domain/text.ts';
import { REVISIONS_WAVE, type StoryOutline, type WaveOutline } from '../domain/workflow-messages.ts';
import { isLanding } from './merges.ts';
import { redirect } from './redirect.ts';
import { isRevising, queueRevisions } from './revisions.ts';
import type { RevisionQueue, RunState, StoryRow } from './run-state.ts';
import {
  addStories,
  childOfStory,
  isUnstarted,
  newRow,
  reviseGraph,
  storyOf,
  updateStory,
} from './stories.ts';

type Repinned = Extract<Amended, { kind: 'repinned' }>;

/** Says what has changed, for people. */
export function takeStories(run: RunState, repinned: Repinned): string {
  const { waves, selected, retried, unparked } = repinned;
  const isSelected = new Set(selected);
  const isRetried = new Set([
    ...retried,
    ...unparked.filter((id) => run.stories.get(id)?.state === 'parked'),
  ]);
  const [taken, changed, withdrawn]: [string[], string[], string[]] = [[], [], []];
  for (const wave of waves) {
    for (const outline of wave.stories) {
      const { id, settled } = outline;
      const row = run.stories.get(id);
      if (row && isOnBranch(row) && settled) {
        if (settled.commit && settled.commit !== row.commit)
          updateStory(run, id, {
            commit: settled.commit,
            revisions: row.revisions && onNewBase(row.revisions),
          });
        continue;
      }
      if (row && !givesWay(run, row, outline, isRetried.has(id))) continue;
      if (!settled && !row?.selected && !isSelected.has(id)) continue;
      replaceRow(run, wave, outline, row);
      const wasToDo = row !== undefined && row.selected && isUnstarted(row);
      if (storyOf(run, id).selected) (wasToDo ? changed : taken).push(id);
      else if (row?.selected) withdrawn.push(id);
    }
  }
  for (const row of repinned.withdrawn.map((id) => storyOf(run, id))) {
    if (isOnBranch(row) || isLanding(run, row.id)) continue;
    updateStory(run, row.id, { selected: false });
    redirect(run, row, GONE);
    withdrawn.push(row.id);
  }
  keepWavesInOrder(run);
  reviseGraph(run);
  const lists = Object.entries({ Took: taken, Updated: changed, Withdrew: withdrawn });
  return lists
    .flatMap(([verb, ids]) => (ids.length > 0 ? `${verb} ${oneLine(ids.join(', '), 150)}.` : []))
    .join(' ');
}

export function takeRevisions(run: RunState, outline: StoryOutline): void {
  const row = run.stories.get(outline.id);
  const wave = row?.wave || REVISIONS_WAVE;
  // It goes first, since no checkpoint is about it.
  if (!run.waves.some(({ name }) => name === wave))
    run.waves.unshift({ name: wave, purpose: 'backlog', checkpoint: false, state: 'waiting', starts: 0 });
  if (!row || row.state === 'excluded') return addStories(run, wave, [outline]);
  updateStory(run, row.id, { wave });
  queueRevisions(run, row.id, outline.revisions ?? []);
}

/** A revision that the new base has left out may be asked for again. */
function onNewBase(queue: RevisionQueue): RevisionQueue {
  const known = queue.known.filter((id) => id === queue.current || queue.waiting.includes(id));
  return { ...queue, known, commits: [] };
}

function isOnBranch(row: StoryRow): boolean {
  return row.state === 'landed' || isRevising(row);
}

function givesWay(run: RunState, row: StoryRow, { settled }: StoryOutline, isRetried: boolean): boolean {
  if (childOfStory(run, row.id)) return false;
  const isGivenUp = row.state === 'parked' || row.state === 'skipped';
  return !isGivenUp || isRetried || settled?.state === 'landed' || settled?.state === 'excluded';
}

/** What it has spent still counts, and its next workflow needs a name of its own. */
function replaceRow(run: RunState, wave: WaveOutline, outline: StoryOutline, row?: StoryRow): void {
  const fresh = newRow(row?.wave || wave.name, outline);
  const { starts, spent, attempts, guidance } = row ?? fresh;
  run.stories.set(outline.id, { ...fresh, starts, spent, attempts, guidance });
  if (!fresh.wave) return;
  const { purpose, checkpoint } = wave;
  const index = run.waves.findIndex(({ name }) => name === fresh.wave);
  const known = run.waves[index];
  if (!known) run.waves.push({ name: fresh.wave, purpose, checkpoint, state: 'waiting', starts: 0 });
  else if (checkpoint && known.state !== 'open') run.waves[index] = { ...known, checkpoint };
}

/** A story that needs one of a later wave moves to that wave, or a checkpoint between them would hold both for ever. */
function keepWavesInOrder(run: RunState): void {
  const places = new Map(run.waves.map(({ name }, index) => [name, index]));
  const placeOf = (id: string): number => {
    const row = run.stories.get(id);
    return row && !isOnBranch(row) ? (places.get(row.wave) ?? -1) : -1;
  };
  for (const { id, dependsOn } of inDependencyOrder([...run.stories.values()].filter(isUnstarted))) {
    const wave = run.waves[Math.max(placeOf(id), ...dependsOn.map(placeOf))];
    if (wave) updateStory(run, id, { wave: wave.name });
  }
}
