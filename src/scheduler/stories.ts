import { ownerName } from '../domain/child-ids.ts';
import type { StoryState } from '../domain/run-view.ts';
import { chainLengths, directDependants, reachable } from '../domain/story-graph.ts';
import { NO_USAGE } from '../domain/usage.ts';
import type { StartReason, StoryCommit, StoryOutline } from '../domain/workflow-messages.ts';
import { childInput, type StoryChild } from './children.ts';
import { isRevising, queueRevisions } from './revisions.ts';
import { known, type RunState, type StoryRow } from './run-state.ts';

const GIVEN_UP: StoryState[] = ['parked', 'skipped', 'excluded'];

const FIRST_STEPS: Partial<Record<StartReason, StoryState>> = {
  revert: 'merging',
  revise: 'implementing',
  plan: 'planning',
};

const MOST_DEPENDENCIES = 12;

export function addStories(run: RunState, wave: string, outlines: StoryOutline[]): void {
  for (const outline of outlines) {
    run.stories.set(outline.id, newRow(wave, outline));
    queueRevisions(run, outline.id, outline.revisions ?? []);
  }
}

export function newRow(wave: string, { settled, revisions, ...outline }: StoryOutline): StoryRow {
  return {
    ...outline,
    wave,
    chain: 1,
    state: 'waiting',
    ...settled,
    selected: settled?.state !== 'landed' && settled?.state !== 'excluded',
    attempts: 0,
    spent: { calls: 0, tokens: 0, usd: null },
    starts: 0,
  };
}

/** Works out again what the graph implies. Needed after stories are added, given up or taken up again. */
export function reviseGraph(run: RunState): void {
  const rows = [...run.stories.values()];
  const chains = chainLengths(rows);
  const declined = new Set(
    run.pullRequests.flatMap(({ state, stories }) => (state === 'closed' ? stories : [])),
  );
  const deadEnds = rows.filter(
    (row) => GIVEN_UP.includes(row.state) || isHeldBack(row) || declined.has(row.id),
  );
  const blockers = dependantsOf(run, deadEnds);
  for (const row of rows) {
    if (!isUnstarted(row) || isHeldBack(row)) continue;
    const blockedBy = blockers.get(row.id);
    const reason =
      blockedBy &&
      `Needs ${blockedBy}, ${declined.has(blockedBy) ? 'whose pull request is closed' : `which is ${storyOf(run, blockedBy).state}`}`;
    const chain = chains.get(row.id) ?? 1;
    if (reason === row.reason && chain === row.chain) continue;
    updateStory(run, row.id, {
      state: blockedBy ? 'blocked' : 'waiting',
      blockedBy,
      reason,
      chain,
    });
  }
}

/** These stories and each unstarted one that waits for them, however indirectly, with the one that it waits for. */
export function dependantsOf(run: RunState, roots: StoryRow[]): Map<string, string> {
  if (roots.length === 0) return new Map();
  return reachable(
    roots.map(({ id }) => id),
    directDependants([...run.stories.values()].filter(isUnstarted)),
  );
}

export function isReady(run: RunState, row: StoryRow): boolean {
  if (row.state !== 'waiting') return false;
  if (isRevising(row)) return true;
  const done = row.occasion === 'revert' ? 'reverted' : 'landed';
  // It builds on its dependencies as a person wants them.
  const isDone = (other?: StoryRow): boolean => other?.state === done && !other.revisions?.waiting.length;
  return run.policy.plan !== 'only' && row.dependsOn.every((id) => isDone(run.stories.get(id)));
}

/** Whether it is to be planned now, ahead of its turn. */
export function isToBePlanned(run: RunState, row: StoryRow): boolean {
  return run.policy.plan !== undefined && row.state === 'waiting' && !row.plan && !row.occasion;
}

export function isUnstarted(row: StoryRow): boolean {
  return (row.state === 'waiting' || row.state === 'blocked') && !isRevising(row);
}

export function hasEnded({ state }: Pick<StoryRow, 'state'>): boolean {
  return state === 'landed' || state === 'reverted' || state === 'blocked' || GIVEN_UP.includes(state);
}

export function startStory(run: RunState, row: StoryRow): void {
  const starts = row.starts + 1;
  const owner = ownerName('story', row.id, starts);
  const policy = known(run.policy.repositories[row.repository], `repository ${row.repository}`);
  const firstStep = policy.steps.includes('plan') ? 'planning' : 'implementing';
  const occasion = isToBePlanned(run, row) ? 'plan' : (row.occasion ?? 'first');
  const state = FIRST_STEPS[occasion] ?? firstStep;
  updateStory(run, row.id, { state, starts, startedAt: row.startedAt ?? run.now, endedAt: undefined });
  if (occasion === 'plan') updateStory(run, row.id, { plan: 'making' });
  run.children.push({ kind: 'story', owner, story: row.id, starting: true, usage: NO_USAGE });
  run.effects.push({
    type: 'start',
    workflow: 'story',
    input: {
      ...childInput(run, owner),
      story: row.id,
      repository: row.repository,
      tip: tipOf(run, row.repository),
      policy,
      occasion,
      revision: row.revisions?.current,
      dependencies: dependencyCommits(run, row),
    },
  });
}

export function storyOf(run: RunState, id: string): StoryRow {
  return known(run.stories.get(id), `story ${id}`);
}

export function updateStory(run: RunState, id: string, changes: Partial<StoryRow>): void {
  const row = storyOf(run, id);
  const differs = Object.entries(changes).some(([field, value]) => row[field as keyof StoryRow] !== value);
  if (differs) run.stories.set(id, { ...row, ...changes });
}

export function storyChildren(run: RunState): StoryChild[] {
  return run.children.filter((child) => child.kind === 'story');
}

export function childOfStory(run: RunState, id: string): StoryChild | undefined {
  return storyChildren(run).find((child) => child.story === id);
}

export function tipOf(run: RunState, repository: string): string {
  return known(run.tips[repository], `tip for ${repository}`);
}

function dependencyCommits(run: RunState, { dependsOn }: StoryRow): StoryCommit[] {
  return dependsOn.slice(-MOST_DEPENDENCIES).flatMap((id) => {
    const commit = run.stories.get(id)?.commit;
    return commit ? [{ id, commit }] : [];
  });
}

/** Blocked from the start by something other than a story, such as a ledger entry. */
function isHeldBack({ state, blockedBy }: StoryRow): boolean {
  return state === 'blocked' && blockedBy === undefined;
}
