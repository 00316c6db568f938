import { chainLengths } from '../graph.ts';
import type { Delivery, StorySeed } from '../protocol.ts';
import { safeName } from '../text.ts';
import type { StoryState } from '../view.ts';
import { childInput, known, type Row, type RunState, type StoryChild } from './state.ts';
import { NO_USAGE } from '../usage.ts';

const DEAD_ENDS: StoryState[] = ['parked', 'skipped', 'excluded', 'reverted'];
const BLOCKED_BY = 'Needs ';
const MOST_DELIVERIES = 12;

export function addStories(run: RunState, wave: string, seeds: StorySeed[]): void {
  for (const { settled, ...seed } of seeds) {
    run.stories.set(seed.id, {
      ...seed,
      wave,
      chain: 1,
      state: 'waiting',
      ...settled,
      selected: settled?.state !== 'landed' && settled?.state !== 'excluded',
      attempts: 0,
      spent: { calls: 0, tokens: 0, usd: null },
      starts: 0,
    });
  }
}

/** Works out again what the graph implies. Needed after stories are added, given up or taken up again. */
export function reviseGraph(run: RunState): void {
  const rows = [...run.stories.values()];
  const chains = chainLengths(rows);
  const deadEnds = rows.filter((row) => DEAD_ENDS.includes(row.state) || isHeldBack(row));
  const blockers = dependantsOf(run, deadEnds);
  for (const row of rows) {
    if (!isUnstarted(row) || isHeldBack(row)) continue;
    const blocker = blockers.get(row.id);
    const reason = blocker && `${BLOCKED_BY}${blocker.id}, which is ${blocker.state}`;
    const chain = chains.get(row.id) ?? 1;
    if (reason === row.reason && chain === row.chain) continue;
    updateStory(run, row.id, { state: blocker ? 'blocked' : 'waiting', reason, chain });
  }
}

/** Each unstarted story that waits for one of these, however indirectly, with the one that it waits for. */
export function dependantsOf(run: RunState, roots: Row[]): Map<string, Row> {
  const found = new Map<string, Row>();
  if (roots.length === 0) return found;
  const waiting = new Map<string, string[]>();
  for (const row of [...run.stories.values()].filter(isUnstarted)) {
    for (const id of row.dependsOn) {
      if (!waiting.has(id)) waiting.set(id, []);
      waiting.get(id)?.push(row.id);
    }
  }
  const queue = roots.map((root) => ({ id: root.id, root }));
  for (const { id, root } of queue) {
    for (const dependant of waiting.get(id) ?? []) {
      if (found.has(dependant)) continue;
      found.set(dependant, root);
      queue.push({ id: dependant, root });
    }
  }
  return found;
}

export function isReady(run: RunState, row: Row): boolean {
  return row.state === 'waiting' && row.dependsOn.every((id) => run.stories.get(id)?.state === 'landed');
}

export function isUnstarted({ state }: Row): boolean {
  return state === 'waiting' || state === 'blocked';
}

export function hasEnded({ state }: Row): boolean {
  return state === 'landed' || state === 'blocked' || DEAD_ENDS.includes(state);
}

export function startStory(run: RunState, row: Row): void {
  const starts = row.starts + 1;
  const owner = `story-${safeName(row.id)}${starts > 1 ? `~${starts}` : ''}`;
  const policy = known(run.policy.repositories[row.repository], `repository ${row.repository}`);
  const firstStep = policy.steps.includes('plan') ? 'planning' : 'implementing';
  const state = row.occasion === 'revert' ? 'merging' : firstStep;
  updateStory(run, row.id, { state, starts, startedAt: row.startedAt ?? run.now, endedAt: undefined });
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
      occasion: row.occasion ?? 'first',
      dependencies: deliveriesTo(run, row),
    },
  });
}

export function storyOf(run: RunState, id: string): Row {
  return known(run.stories.get(id), `story ${id}`);
}

export function updateStory(run: RunState, id: string, changes: Partial<Row>): void {
  const row = storyOf(run, id);
  const differs = Object.entries(changes).some(([field, value]) => row[field as keyof Row] !== value);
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

function deliveriesTo(run: RunState, { dependsOn }: Row): Delivery[] {
  return dependsOn.slice(-MOST_DELIVERIES).flatMap((id) => {
    const commit = run.stories.get(id)?.commit;
    return commit ? [{ id, commit }] : [];
  });
}

/** Blocked from the start by something other than a story, such as a ledger entry. */
function isHeldBack({ state, reason }: Row): boolean {
  return state === 'blocked' && !reason?.startsWith(BLOCKED_BY);
}
