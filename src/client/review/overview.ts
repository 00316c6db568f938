import path from 'node:path';
import type { PullRequestView } from '../../domain/pull-requests.ts';
import { runHasEnded } from '../../domain/run-view-helpers.ts';
import type { StoryView } from '../../domain/run-view.ts';
import { hasEnded } from '../../scheduler/stories.ts';
import type { Project } from '../../system/home-layout.ts';
import type { FullStatus } from '../landed/outstanding.ts';
import { formatCost } from '../report/format-values.ts';
import { describePause, progressOf, standingOf, reasonOf, titleOf, webPage } from '../report/summaries.ts';
import { metersOf } from './meters.ts';
import { riskiestFirst } from './risk.ts';
import type { ListedStory, Overview, RunHeadline, ShownAsk, StoryVerb } from './types.ts';

/** What an overview has beyond the run's status. */
export interface OverviewParts {
  asks: ShownAsk[];
  /** By the id of a story that is not yet accepted. */
  landed: Map<string, Pick<ListedStory, 'concerns' | 'cost' | 'dependsOn' | 'revisions' | 'unmadeRequest'>>;
  /** The stories that an earlier run has parked, and that nothing has taken up since. */
  parked: (StoryView & { title: string })[];
  lastActions: Map<string, string>;
  missing?: RunHeadline['missing'];
  refusal?: string;
}

export function emptyOverview({ root, branch }: Project): Overview {
  return {
    repository: path.basename(root),
    branch,
    asks: [],
    stories: [],
    toReview: [],
    unacceptedReverts: [],
  };
}

export function reviewOverview(status: FullStatus, parts: OverviewParts): Overview {
  const { view, unaccepted, unacceptedReverts } = status;
  const isLive = !runHasEnded(view);
  const toAccept = new Set(unaccepted.map(({ id }) => id));
  const pullRequests = new Map(
    [...status.pullRequests, ...(view.pullRequests ?? [])].flatMap((pull) =>
      pull.url ? pull.stories.map((id): [string, PullRequestView] => [id, pull]) : [],
    ),
  );
  const listed = (row: StoryView, title: string, isInRun: boolean): ListedStory => ({
    id: row.id,
    title,
    state: row.state,
    isInRun,
    isRevising: row.revising ?? false,
    remark: parts.lastActions.get(row.id) || reasonOf(row, view),
    cost: formatCost(row),
    concerns: [],
    revisions: 0,
    ...parts.landed.get(row.id),
    dependsOn: [...new Set([...row.dependsOn, ...(parts.landed.get(row.id)?.dependsOn ?? [])])],
    pullRequest: row.state === 'landed' || row.revising ? pullRequests.get(row.id) : undefined,
    verbs: verbsFor(row, { isLive, isUnaccepted: toAccept.has(row.id) }),
  });
  const stories = new Map<string, ListedStory>();
  for (const row of view.stories) stories.set(row.id, listed(row, titleOf(status, row.id), row.selected));
  for (const { id, title } of unaccepted) {
    // A run that was not about the story may list it as excluded.
    const own = stories.get(id);
    if (own?.state !== 'landed' && !own?.isRevising) stories.set(id, listed(landedRow(id), title, false));
  }
  for (const row of parts.parked)
    if ((stories.get(row.id)?.state ?? 'excluded') === 'excluded')
      stories.set(row.id, listed(row, row.title, false));
  return {
    ...emptyOverview(status.project),
    run: headlineOf(status, parts),
    asks: parts.asks,
    stories: [...stories.values()],
    toReview: riskiestFirst([...new Set(unaccepted.flatMap(({ id }) => stories.get(id) ?? []))]).map(
      ({ id }) => id,
    ),
    unacceptedReverts,
  };
}

/** What a person can do to a story as it stands. */
function verbsFor(
  { state, revising }: Pick<StoryView, 'state' | 'revising'>,
  { isLive, isUnaccepted }: { isLive: boolean; isUnaccepted: boolean },
): StoryVerb[] {
  const accept: StoryVerb[] = isUnaccepted ? ['accept'] : [];
  // A revert is a run of its own.
  if (state === 'landed') return [...accept, 'revise', ...(isLive ? [] : ['revert' as const])];
  if (state === 'reverted') return isLive ? [] : ['retry'];
  if (state === 'parked' || state === 'skipped') return ['retry'];
  if (state === 'excluded' || !isLive) return [];
  return hasEnded({ state }) && !revising ? ['skip'] : ['guide', 'skip'];
}

function landedRow(id: string): StoryView {
  return {
    id,
    state: 'landed',
    wave: '',
    dependsOn: [],
    attempts: 0,
    selected: false,
    calls: 0,
    costUsd: null,
  };
}

function headlineOf(status: FullStatus, { missing, refusal }: OverviewParts): RunHeadline {
  const { view, project, services, warnings } = status;
  const state = missing ? 'interrupted' : status.state;
  return {
    state,
    standing: standingOf({ ...status, state }),
    isLive: !runHasEnded(view),
    missing,
    progress: progressOf(view),
    startedAt: view.startedAt,
    endedAt: view.endedAt,
    conditions: [...(view.reason ? [view.reason] : []), ...view.pauses.map(describePause), ...warnings],
    refusal,
    meters: metersOf(status, Date.now()),
    webUi: webPage(project, services.server),
  };
}
