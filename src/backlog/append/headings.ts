// Adds a story to a BACKLOG.md.
import { newStory } from '../../domain/story.ts';
import { escapeRegExp, type TextEdit } from '../../domain/text.ts';
import { statusWordsOf } from '../formats/tidemill.ts';
import type { BacklogEntry } from '../reader-types.ts';
import { inertTitle, renderStory } from '../render.ts';
import { type Heading, parseMarkdown } from '../syntax/markdown.ts';
import { below, lastStories, type StoryDraft } from './draft.ts';

const NOUN = '(?:(?:task|(?:user )?story|item|issue|ticket|feature|bug|step) )?#?';
const SEPARATOR = String.raw`\s?[:：.)]\s|\s(?:\p{Pd}|--)\s`;

export function asHeading(draft: StoryDraft, text: string, entries: BacklogEntry[]): TextEdit[] {
  const markdown = parseMarkdown(text);
  const { id, body, criteria, after } = draft;
  const dependsOn = after.map((story) => story.id);
  const story = newStory({ id, title: inertTitle(draft.title), body, criteria, dependsOn, hash: '' });
  const [, todo] = statusWordsOf(text);
  const write = (line: number, lead: string): TextEdit => {
    // A heading with no id is a story only if it has a priority or criteria.
    const priority = lead.endsWith('# ') ? '\n- **Priority:** medium' : '';
    const written = renderStory(story, lead, todo).replace(/(?=\n- \*\*Status:)/, priority);
    return below(text, markdown, line, `\n${written}`);
  };

  const models = lastStories(entries).flatMap(({ id: modelId, lines: [first, last] }) => {
    const heading = markdown.headings.find(({ line }) => line.number === first);
    return heading ? { last, level: heading.level, lead: leadLike(heading, modelId, id) } : [];
  });
  const end = markdown.lines.length;
  return [
    ...models.map(({ last, lead }) => write(last, lead)),
    ...models.map(({ level, lead }) => write(end, `${'#'.repeat(Math.max(2, level - 1))} To do\n\n${lead}`)),
    write(end, `## ${id} — `),
  ];
}

/** The start of a heading for `id`, in the manner of another story's. */
function leadLike({ level, text }: Heading, modelId: string, id: string): string {
  const marks = '#'.repeat(level);
  if (!text.normalize().includes(modelId)) return `${marks} `;
  const around = new RegExp(`(${NOUN})${escapeRegExp(modelId)}(${SEPARATOR})`, 'iu');
  const [, noun = '', separator = ' — '] = around.exec(text.normalize()) ?? [];
  return `${marks} ${noun}${id}${separator}`;
}
