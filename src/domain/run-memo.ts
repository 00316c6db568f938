// A run publishes its view to its memo, which can be read with no worker. Every write goes into the history,
// so lists are cut into pages and only changed pages are written.
import type { PullRequestView } from './pull-requests.ts';
import type { Ask, Decision, Notice, RunView, StoryState, StoryView, WaveView } from './run-view.ts';

export type ListName = 'stories' | 'waves' | 'pullRequests' | 'asks' | 'decisions' | 'notices';
export type RunSummary = Omit<RunView, ListName>;

export const PAGE_SIZE = 8;

/** The server stores the whole memo with every change to the workflow, so stories leave out their field names. */
type PackedStory = [
  id: string,
  wave: string,
  dependsOn: string[],
  state: StoryState,
  selected: 0 | 1,
  attempts: number,
  calls: number,
  costUsd: number | null,
  details: Pick<
    StoryView,
    'reason' | 'startedAt' | 'endedAt' | 'commit' | 'host' | 'revising' | 'revisionFailed' | 'planned'
  >,
];

export function packStory(story: StoryView): PackedStory {
  const { id, wave, dependsOn, state, selected, attempts, calls, costUsd, ...details } = story;
  return [id, wave, dependsOn, state, selected ? 1 : 0, attempts, calls, costUsd, details];
}

export function pageKey(list: ListName, page: number): string {
  return `${list}-${page}`;
}

export function summaryInMemo(memo: Record<string, unknown> | undefined): RunSummary | undefined {
  return memo?.run as RunSummary | undefined;
}

/** Undefined until the run's first workflow task has written to it. */
export function viewFromMemo(memo: Record<string, unknown> | undefined): RunView | undefined {
  const summary = summaryInMemo(memo);
  if (!memo || !summary) return undefined;
  const pullRequests = readList<PullRequestView>(memo, 'pullRequests');
  return {
    ...summary,
    ...(pullRequests.length > 0 && { pullRequests }),
    stories: readList<PackedStory>(memo, 'stories').map(unpackStory),
    waves: readList<WaveView>(memo, 'waves'),
    asks: readList<Ask>(memo, 'asks'),
    decisions: readList<Decision>(memo, 'decisions'),
    notices: readList<Notice>(memo, 'notices'),
  };
}

function readList<Item>(memo: Record<string, unknown>, list: ListName): Item[] {
  const items: Item[] = [];
  for (let page = 0; ; page++) {
    const content = memo[pageKey(list, page)];
    if (!Array.isArray(content)) return items;
    items.push(...(content as Item[]));
  }
}

function unpackStory(packed: PackedStory): StoryView {
  const [id, wave, dependsOn, state, selected, attempts, calls, costUsd, details] = packed;
  return { id, wave, dependsOn, state, selected: selected === 1, attempts, calls, costUsd, ...details };
}
