// Where the page gets its data: from `tidemill ui`, or from the file that `report --html` has written.
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ListedStory, ReviewSnapshot, StoryReview } from '../../client/review/types.ts';
import { type Fault, Refusal } from '../../domain/refusal.ts';
import type { ActionResult, PageAction } from '../action-schema.ts';
import { useKept } from './kept-state.ts';

const embedded = document.getElementById('snapshot')?.textContent;
/** Set in an offline file, which has no actions. */
export const offlineData = embedded ? (JSON.parse(embedded) as ReviewSnapshot) : undefined;

const POLL_MS = { overview: 1000, story: 2000, timeline: 2000, report: 5000, stats: 30_000 };

export function useReading<Name extends 'overview' | 'timeline' | 'report' | 'stats'>(
  name: Name,
): UseQueryResult<ReviewSnapshot[Name]> {
  return useQuery({
    queryKey: [name],
    queryFn: () => offlineData?.[name] ?? request<ReviewSnapshot[Name]>(name),
    refetchInterval: !offlineData && POLL_MS[name],
  });
}

/** It is read again when its line in the overview changes, and all the time while it is being worked on. */
export function useStoryReview({ id, state, cost, verbs }: ListedStory): UseQueryResult<StoryReview> {
  const lines = useKept('lines');
  return useQuery({
    queryKey: ['story', id, state, cost, lines],
    queryFn: () =>
      storyInSnapshot(id)?.review ?? request<StoryReview>(`${addressOf('story', id)}&lines=${lines}`),
    placeholderData: keepPreviousData,
    refetchInterval: (query) =>
      !offlineData && (verbs.includes('guide') || query.state.error !== null) && POLL_MS.story,
  });
}

export function storyInSnapshot(id: string): ReviewSnapshot['stories'][number] | undefined {
  return offlineData?.stories.find(({ review }) => review.id === id);
}

/** An offline file holds only images. */
export function artefactAddress(id: string): string | undefined {
  return offlineData ? offlineData.images[id] : addressOf('artefact', id);
}

/** It is relative to the page's own address, and so has the secret. */
export function addressOf(name: string, id: string): string {
  return `${name}?${new URLSearchParams({ id }).toString()}`;
}

export function postAction(action: PageAction, signal?: AbortSignal): Promise<ActionResult> {
  return request('action', { method: 'POST', body: JSON.stringify(action), signal });
}

async function request<Value>(address: string, init?: RequestInit): Promise<Value> {
  // With no referrer at all, some browsers give a POST the origin `null`.
  const response = await fetch(address, { ...init, referrerPolicy: 'same-origin' }).catch(() => {
    throw new Refusal({
      cause: '`tidemill ui` does not answer.',
      remedy:
        'This page keeps trying. If you have ended that command, start it again and open its new address. Unsent comments stay in this tab.',
    });
  });
  if (response.status === 403)
    throw new Refusal({ cause: 'This address is no longer valid.', remedy: await response.text() });
  if (!response.ok) throw new Refusal(...((await response.json()) as Fault[]));
  return response.json() as Promise<Value>;
}
