// The text of a BMAD sprint's stories, which is in their own files or in epics.md.
import path from 'node:path';
import type { Criterion } from '../../domain/story.ts';
import type { Source } from '../reader-types.ts';
import { plainWords } from '../status-words.ts';
import {
  between,
  type Heading,
  listEntriesOf,
  type Markdown,
  parseMarkdown,
  textOf,
  withoutEmphasis,
} from '../syntax/markdown.ts';

export interface StoryText {
  title: string;
  body: string;
  criteria: Criterion[];
}

export const STORY_NUMBER = /^(?:story[- ]?)?(\d+[a-z]?)[-.](\d+[a-z]?)(?![a-z\d]|\.\d)[-:.\s]*/i;
const STATUS_LINE = /^[#* ]{0,6}status[:* ]{1,6}(\w.*)/im;

/** By key. `story_location` is often stale or absolute, so the backlog's own folder serves too. */
export async function storyFilesOf(source: Source, location: string): Promise<Map<string, string>> {
  const relative = location.replace(/^[{(]project[-_]root[})]\/?/, '');
  const stated = relative ? source.folders.map((folder) => path.join(folder, relative)).reverse() : [];
  const files = await Promise.all([source.folders[0], ...stated].map((folder) => source.list(folder, 1)));
  return new Map(files.flat().map((file) => [path.basename(file, '.md').toLowerCase(), file]));
}

/** The stories of the nearest epics.md, or of its parts when it is split up. */
export async function plannedStories(source: Source): Promise<Map<string, StoryText>> {
  const storyTexts = new Map<string, StoryText>();
  for (const folder of source.folders.slice(0, 3)) {
    const files = (await source.list(folder, 2)).filter(
      (file) => /(^|\/)epics?\b.*\.md$/i.test(file) && !/retro/i.test(file),
    );
    // Of several plans, the plainly named one is the likeliest to be current.
    for (const file of files.sort((a, b) => a.length - b.length)) {
      const markdown = parseMarkdown((await source.read(file)) ?? '');
      for (const heading of markdown.headings.filter(({ text }) => /^\W{0,3}(story|\d+\.\d)/i.test(text))) {
        const name = storyNameOf(heading.text.replace(/[*`]/g, ''));
        if (!storyTexts.has(name)) storyTexts.set(name, textUnder(markdown, heading, heading.last));
      }
    }
    if (storyTexts.size > 0) break;
  }
  return storyTexts;
}

/** What a key and its heading have in common: `1.2` for both `1-2-export` and `Story 1.2: Export`. */
export function storyNameOf(text: string): string {
  const [, epic, story] = STORY_NUMBER.exec(text) ?? [];
  return (epic && story ? `${epic}.${story}` : (text.split(/[\s:]/)[0] ?? '')).toLowerCase();
}

export function textInFile(text: string): StoryText {
  const markdown = parseMarkdown(text.replace(STATUS_LINE, ''));
  return textUnder(
    markdown,
    markdown.headings.find(({ level }) => level === 1),
    markdown.lines.length,
  );
}

export function saysDone(storyFile: string): boolean {
  return plainWords(STATUS_LINE.exec(storyFile)?.[1] ?? '').startsWith('done');
}

function textUnder(markdown: Markdown, heading: Heading | undefined, last: number): StoryText {
  const lines = between(markdown, heading?.first ?? 1, last);
  const start = lines.findIndex(
    ({ text, hidden }) => !hidden && /^[#* ]{1,9}acceptance criteria/i.test(text),
  );
  const level = /^#+/.exec(lines[start]?.text ?? '')?.[0].length;
  // Under a heading the criteria run to the next of its level; under a bold label, to the next label.
  const end = level
    ? new RegExp(`^#{1,${level}} `)
    : /^(#|\*\*(?!given|when|then|and|but|ac|scenario)[^*]{1,40}(:\*\*|\*\*:))/i;
  const rest = start < 0 ? [] : lines.slice(start + 1);
  const length = rest.findIndex(({ text, hidden }) => !hidden && end.test(text));
  const stated = (length < 0 ? rest : rest.slice(0, length)).filter(({ text }) => !text.startsWith('#'));
  return {
    title: (heading?.text ?? '').replace(/[*`]/g, '').replace(STORY_NUMBER, ''),
    body: textOf(lines),
    criteria: listEntriesOf(stated).map(({ text }) => ({ text: withoutEmphasis(text) })),
  };
}
