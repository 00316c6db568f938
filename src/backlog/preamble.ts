// What a backlog says of all its stories, which goes into every prompt.
import type { Notes } from './reader-types.ts';
import { frontMatterOf } from './syntax/front-matter.ts';
import { describeNode, type Node } from './syntax/json-yaml-nodes.ts';
import { between, type Markdown, type MarkdownLine, textOf } from './syntax/markdown.ts';
import { storyRows } from './syntax/story-rows.ts';

const LONGEST_PREAMBLE = 20_000;
const FIELDS = ['description', 'instructions', 'rules', 'constraints', 'conventions', 'guidelines'];
const RULE_OR_FOLD = /^\s*(-{3,}|\*{3,}|_{3,}|<details\b.*|<summary\b.*)\s*$/i;

/** Notes the text above the first of these lines, without front matter, comments and tables of stories. */
export function notePreambleAbove(markdown: Markdown, starts: number[], notes: Notes): void {
  if (starts.length === 0) return;
  const above = between(markdown, 1, starts.reduce((least, start) => Math.min(least, start)) - 1);
  const frontMatter = above[0]?.text.trim() === '---' ? frontMatterOf(textOf(above)) : '';
  const isMetadata = /^---\s*\n[\w-]+:/.test(frontMatter);
  const left = new Set([...commentsIn(above), ...storyTablesIn(markdown, above.length + 1)]);
  const lines = above
    .slice(isMetadata ? frontMatter.split('\n').length : 0)
    .filter((line) => !left.has(line));

  // The headings at the end are over stories, or are the file's title alone.
  const ofHeadings = new Set(
    markdown.headings.flatMap(({ line, first }) => between(markdown, line.number, first - 1)),
  );
  const last = lines.findLastIndex(
    (line) => line.indent !== Infinity && !ofHeadings.has(line) && !RULE_OR_FOLD.test(line.text),
  );
  const kept = lines.slice(0, last + 1);
  let length = 0;
  const over = kept.find(({ text }) => (length += text.length + 1) > LONGEST_PREAMBLE);
  notePreamble(textOf(kept).replace(/\n{3,}/g, '\n\n'), over?.number ?? 1, notes);
}

/** Notes what the fields beside a list of stories say. */
export function notePreambleIn(node: Node | undefined, notes: Notes): void {
  notePreamble(describeNode(node, ...FIELDS), node?.lines[0] ?? 1, notes);
}

function notePreamble(text: string, line: number, notes: Notes): void {
  if (text) notes.preamble = text.slice(0, LONGEST_PREAMBLE).replace(/\p{Cs}$/u, '');
  if (text.length <= LONGEST_PREAMBLE) return;
  notes.warn(
    line,
    `Agents get only the first ${LONGEST_PREAMBLE.toLocaleString('en')} characters of the text above the stories. Move the rest into a file, and name that file here.`,
  );
}

function commentsIn(lines: MarkdownLine[]): MarkdownLine[] {
  let [inComment, inFence] = [false, ''];
  return lines.filter(({ text, hidden }) => {
    const fence = inComment ? undefined : /^\s*(?:[-*+]\s+)?(`{3,}|~{3,})/.exec(text)?.[1];
    if (fence && hidden) inFence = !inFence ? fence : fence.startsWith(inFence) ? '' : inFence;
    const isComment = hidden && (inComment || (!inFence && text.trimStart().startsWith('<!--')));
    inComment = isComment && !text.includes('-->');
    return isComment;
  });
}

/** Their statuses change with each tick. */
function storyTablesIn(markdown: Markdown, lastLine: number): MarkdownLine[] {
  const found = new Set<MarkdownLine>();
  for (const { line } of storyRows(markdown).filter((row) => row.line.number <= lastLine))
    for (let number = line.number; number > 0; number--) {
      const above = markdown.lines[number - 1];
      if (!above?.text.includes('|') || found.has(above)) break;
      found.add(above);
    }
  return [...found];
}
