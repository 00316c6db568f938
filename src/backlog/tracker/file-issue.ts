import { Refusal } from '../../domain/refusal.ts';
import { newStory } from '../../domain/story.ts';
import { pollUntil } from '../../system/poll.ts';
import type { StoryDraft } from '../append/draft.ts';
import { draftOf, type StoryRequest } from '../append/index.ts';
import { inertBody, renderStory } from '../render.ts';
import { loadIssues, type TrackedBacklog } from './load-issues.ts';

/** A forge's list of issues may lag behind a new one. */
const LISTING = { everyMs: 1000, withinMs: 10_000 };

/** Files an issue that reads back as this story. */
export async function fileIssue(source: TrackedBacklog, request: StoryRequest): Promise<{ id: string }> {
  const { tracker, path } = source;
  const after = request.after?.map((name) => name.replace(/^#/, ''));
  const draft = draftOf({ ...request, after }, await loadIssues(source), '');
  const blockers = draft.after.map(({ id }) => id);
  const id = await tracker.create({ title: draft.title, body: bodyOf(draft), blockers });
  const isListed = async (): Promise<boolean> =>
    (await loadIssues(source)).stories.some((story) => story.id === id);
  if (await pollUntil(isListed, LISTING)) return { id };
  throw new Refusal({
    cause: `The issue was filed as ${tracker.reference(id)}, but it is not in ${path}.`,
    remedy: 'Do not add it again. Someone who can write has to give it the label.',
  });
}

function bodyOf({ id, title, body, criteria }: StoryDraft): string {
  const written = renderStory(newStory({ id, title, body, criteria, hash: '' })).replace(/^.*\n/, '');
  // It takes a status below a quotation to mark that as mere text.
  return (inertBody(body) === body ? written.replace(/^- \*\*Status:.*\n/m, '') : written).trim();
}
