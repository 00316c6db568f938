// A part of a story that was split has no file, so its id and its `Tidemill-Backlog` trailer say whose it is.
import type { FiledStory } from './story.ts';

type Filing = Pick<FiledStory, 'id' | 'backlog'>;

const PART = ' (part)';

export function backlogOfParts({ backlog }: Filing): string {
  return backlog + PART;
}

/** What the ids of a story's parts start with. */
export function prefixOfParts(id: string): string {
  return `${id}.`;
}

/** Also through several splits. */
export function isPartOf(part: Filing, whole: Filing): boolean {
  return part.backlog.startsWith(backlogOfParts(whole)) && part.id.startsWith(prefixOfParts(whole.id));
}

/** How many splits the story has come from. */
export function depthOf({ backlog }: Filing): number {
  return backlog.split(PART).length - 1;
}
