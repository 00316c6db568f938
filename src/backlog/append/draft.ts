import type { Criterion, Story } from '../../domain/story.ts';
import type { TextEdit } from '../../domain/text.ts';
import { insertion } from '../edit.ts';
import type { BacklogEntry } from '../reader-types.ts';
import { lineEndOf } from '../syntax/lines.ts';
import { lastFilled, type Markdown } from '../syntax/markdown.ts';

/** A story that is to be added. A format in which ids come from the words passes over `id`. */
export interface StoryDraft {
  id: string;
  title: string;
  body: string;
  criteria: Criterion[];
  after: Story[];
}

/** Gives ways to write the story into the text, the best first. The first that reads back as it should is taken. */
export type StoryWriter = (draft: StoryDraft, text: string, entries: BacklogEntry[]) => TextEdit[];

/** The last story, and the last open one, since what follows that may be under a heading such as "Done". */
export function lastStories(entries: BacklogEntry[]): Story[] {
  const stories = entries.map(({ story }) => story);
  const lastOpen = stories.findLast(({ status }) => status.state === 'open');
  return [...new Set([stories.at(-1), lastOpen])].filter((story) => story !== undefined);
}

/** The block goes before the line's end, so a file that lacks its last newline still does. */
export function below(text: string, markdown: Markdown, number: number, block: string): TextEdit {
  const line = markdown.lines[lastFilled(markdown, number) - 1];
  const added = line ? `\n${block.trimEnd()}` : `${block.trim()}\n`;
  return insertion(line ? line.start + line.text.length : 0, added.replaceAll('\n', lineEndOf(text)));
}
