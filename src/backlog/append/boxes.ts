// Adds a story to a checklist.
import { codeSpan, fenced, type TextEdit } from '../../domain/text.ts';
import type { BacklogEntry } from '../reader-types.ts';
import { inertBody, inertTitle } from '../render.ts';
import { parseMarkdown } from '../syntax/markdown.ts';
import { hintsInTitle } from '../hints/titles.ts';
import { below, lastStories, type StoryDraft } from './draft.ts';

const MARKER = /^(\s*)(?:([-*+•]|#{1,6})|(\d+)([.)]))/;

export function asBox(draft: StoryDraft, text: string, entries: BacklogEntry[]): TextEdit[] {
  const markdown = parseMarkdown(text);
  const beside = lastStories(entries).map(({ lines: [first, last] }) => {
    const [, indent = '', bullet, number, stop = ''] =
      MARKER.exec(markdown.lines[first - 1]?.text ?? '') ?? [];
    const marker = `${indent}${bullet ?? `${Number(number) + 1}${stop}`}`;
    return below(text, markdown, last, `${marker.includes('#') ? '\n' : ''}${itemOf(draft, marker)}`);
  });
  return [...beside, below(text, markdown, markdown.lines.length, `\n## To do\n\n${itemOf(draft, '-')}`)];
}

function itemOf({ title, body, criteria, after }: StoryDraft, marker: string): string {
  const details = [
    ...after.map((story) => `Depends on: ${story.title.replace(/[|·`"“”]/g, ' ')}`),
    // Below a box, even a quotation is read for what it says of the work.
    ...(body ? (inertBody(body) === body ? body : fenced(body)).split('\n') : []),
    ...criteria.map(({ text }) => `- [ ] ${hintsInTitle(text, 0).length > 0 ? codeSpan(text) : text}`),
  ];
  const indent = marker.includes('#') ? '' : `${marker.replace(/\S/g, ' ')} `;
  const lines = details.map((line) => `${indent}${line}`.trimEnd());
  return [`${marker} [ ] ${inertTitle(title)}`, ...lines].join('\n');
}
