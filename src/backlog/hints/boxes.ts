// Hints for the formats whose work is in checkboxes.
import type { Story } from '../../domain/story.ts';
import type { Notes } from '../reader-types.ts';
import { type Box, isTicked } from '../syntax/checkboxes.ts';
import { between, itemAt, type Markdown, withoutEmphasis } from '../syntax/markdown.ts';
import { hintsInDetails } from './details.ts';
import { finderOf, type FindStory, type Hint, setsAside } from './hint.ts';
import { surroundingsOf } from './surroundings.ts';
import { hintsInTitle } from './titles.ts';

export interface BoxHints {
  /** From its title, its own lines down to the next box, and all that it is listed under. */
  of(box: Box): Hint[];
  /** Those of a story's boxes that are not to be built with it, each with the reason. */
  setAside(boxes: Box[]): Map<Box, Hint>;
}

const LEADING_ID = /^[*_~`[]{0,3}(?:task )?#?(\p{L}{0,12}-?\d[\w.-]{0,12})/iu;

export function boxHintsOf(markdown: Markdown, all: Box[]): BoxHints {
  const around = surroundingsOf(markdown);
  const nextLines = new Map(all.map((box, index) => [box, all[index + 1]?.line.number ?? Infinity]));
  const findBox = finderOfBoxes(all.map((box) => [box, box.text]));
  const of = (box: Box): Hint[] => {
    if (isTicked(box)) return [];
    const { line, heading, text } = box;
    const limit = (nextLines.get(box) ?? Infinity) - 1;
    const details =
      heading?.line === line
        ? between(markdown, heading.first, Math.min(heading.last, limit))
        : itemAt(markdown, line, limit).slice(1);
    return [
      ...hintsInTitle(text, line.number),
      ...hintsInDetails(details, heading?.line !== line),
      ...around(line),
    ];
  };
  const setAside = (boxes: Box[]): Map<Box, Hint> => {
    const found = new Map<Box, Hint>();
    let parent: { indent: number; hint: Hint } | undefined;
    for (const box of boxes) {
      if (parent && box.line.indent <= parent.indent) parent = undefined;
      const hint = parent?.hint ?? of(box).find((each) => setsAside(each, findBox));
      if (hint && !isTicked(box)) found.set(box, hint);
      if (hint) parent ??= { indent: box.line.indent, hint };
    }
    return found;
  };
  return { of, setAside };
}

/** Finds a box by the id that its text starts with, or by all of its text. */
export function finderOfBoxes(boxes: [box: Box, id: string][]): FindStory {
  return finderOf(
    boxes.flatMap(([{ text }, id]): [string, string][] => [
      [LEADING_ID.exec(text)?.[1] ?? '', id],
      [text.slice(0, 200), id],
    ]),
  );
}

/** Takes tasks out of an open story's criteria, and tells its agent. The hash stays, as for any status. */
export function leaveOutTasks(story: Story, tasks: Map<Box, Hint>, notes: Notes): void {
  if (tasks.size === 0 || story.status.state !== 'open') return;
  const texts = new Set([...tasks.keys()].map(({ text }) => withoutEmphasis(text)));
  const kept = story.criteria.filter(({ text }) => !texts.has(withoutEmphasis(text)));
  story.criteria = kept.length > 0 ? kept : [{ text: story.title }];
  story.body += `\n\nDo not do these tasks:\n\n${[...texts].map((text) => `- ${text}`).join('\n')}`;
  for (const [{ line }, { reason }] of tasks)
    notes.warn(line.number, `This task is left out of ${story.id}, because ${reason}.`);
}
