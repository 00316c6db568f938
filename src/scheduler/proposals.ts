// Which landed stories go into which pull request, and when.
import type { PullRequestView } from '../domain/pull-requests.ts';
import type { PullRequestSettings } from '../domain/settings.ts';
import { HOME_REPOSITORY } from '../domain/story.ts';
import { inline } from '../domain/text.ts';
import { requestsFor } from './requests.ts';
import { known, type PullRequestRow, type RunState, type StoryRow } from './run-state.ts';
import { reviseGraph, storyOf } from './stories.ts';
import { idleWaves } from './waves.ts';

/** What earlier runs have left: pull requests that are not merged, and landed stories that have none. */
export interface Proposals {
  pullRequests: PullRequestView[];
  unproposed: string[];
}

export function takeProposals(run: RunState, { pullRequests, unproposed }: Proposals): void {
  for (const view of pullRequests) addRow(run, { ...view, group: inline(view.stories, 3) });
  run.unproposed = unproposed;
  reviseGraph(run);
}

/** For a story that has just landed. One that has a pull request stays with it. */
export function awaitProposal(run: RunState, id: string): void {
  if (!run.policy.pullRequests || storyOf(run, id).repository !== HOME_REPOSITORY) return;
  const isKnown = run.unproposed.includes(id) || run.pullRequests.some(({ stories }) => stories.includes(id));
  if (!isKnown) run.unproposed.push(id);
}

export function formPullRequests(run: RunState, per: PullRequestSettings['per']): void {
  if (run.unproposed.length === 0 || (per === 'run' && !waitsOnlyForPeople(run))) return;
  const idle = idleWaves(run);
  const ready = run.unproposed.filter((id) => isPastItsWave(run, run.stories.get(id), idle, per));
  run.unproposed = run.unproposed.filter((id) => !ready.includes(id));
  for (const id of ready) {
    const group = { story: id, wave: `wave ${run.stories.get(id)?.wave || 'earlier'}`, run: 'the run' }[per];
    const row = run.pullRequests.find(
      (other) => other.group === group && (other.state === 'pending' || other.state === 'open'),
    );
    if (row) updatePullRequest(run, row.number, { stories: [...row.stories, id], hasChanged: true });
    else addRow(run, { group, stories: [id], state: 'pending' });
  }
}

export function updatePullRequest(run: RunState, number: number, changes: Partial<PullRequestRow>): void {
  run.pullRequests = run.pullRequests.map((row) => (row.number === number ? { ...row, ...changes } : row));
}

function addRow(run: RunState, fields: PullRequestView & Pick<PullRequestRow, 'group'>): void {
  const number = run.pullRequests.length + 1;
  run.pullRequests = [...run.pullRequests, { ...fields, number, hasChanged: true, starts: 0 }];
}

/** A pull request may be merged at any time, so the wave's checks, review and checkpoint come first. */
function isPastItsWave(
  run: RunState,
  row: StoryRow | undefined,
  idle: Set<string>,
  per: PullRequestSettings['per'],
): boolean {
  const wave = run.waves.find(({ name }) => name === row?.wave);
  if (!wave || wave.state === 'passed' || (wave.state === 'waiting' && !row?.unreviewed)) return true;
  if (wave.state === 'failed' || wave.checkpoint) return false;
  const { steps, hasWaveChecks } = known(run.policy.repositories[HOME_REPOSITORY], 'home repository');
  return idle.has(wave.name) || (per === 'story' && !steps.includes('review') && !hasWaveChecks);
}

/** One story that asks a question at night must not keep the others from being proposed. */
function waitsOnlyForPeople(run: RunState): boolean {
  const waiting = new Set(
    [...requestsFor(run, 'ask'), ...requestsFor(run, 'lull')].map(({ owner }) => owner),
  );
  return (
    run.amendments.length === 0 &&
    run.children.every(({ kind, owner }) => kind === 'pull-request' || waiting.has(owner))
  );
}
