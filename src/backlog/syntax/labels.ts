// The `- **Label:** value` lines of a story in BACKLOG.md.
import { closest, distance } from 'fastest-levenshtein';
import type { Notes } from '../reader-types.ts';
import { plainWords } from '../status-words.ts';
import { between, BULLET, itemAt, listEntriesOf, type Markdown, type MarkdownLine } from './markdown.ts';

const SPELLINGS = {
  status: ['status'],
  priority: ['priority'],
  dependencies: ['dependencies', 'dependency', 'depends on', 'depends'],
  paths: ['paths'],
  allow: ['allow'],
  risk: ['risk'],
  reproduce: ['reproduce'],
  criteria: ['acceptance criteria', 'acceptance criterion', 'acceptance'],
  epic: ['epic', 'wave'],
  approve: ['approve'],
  repository: ['repo', 'repository'],
  closes: ['closes'],
  heldBy: ['held by'],
  plan: ['plan'],
  blockedReason: ['blocked reason'],
  owner: ['owner'],
};
export type LabelName = keyof typeof SPELLINGS;

export interface Label {
  name: LabelName;
  line: MarkdownLine;
  /** The rest of its line, and the offset at which that starts. */
  value: string;
  start: number;
  /** The lines below it that belong to it. */
  nested: MarkdownLine[];
}

const NAMES = new Map(
  Object.entries(SPELLINGS).flatMap(([name, words]) => words.map((word) => [word, name as LabelName])),
);
const LABEL =
  /^\s*(?:(?:[-*+•]|\d{1,9}[.)])\s+)?([*_]{0,2})([A-Za-z][A-Za-z _-]{1,24})[*_]{0,2}\s?[:：](?:\1(?![^\s\w`]))?\s*/;
const CRITERIA_HEADING = /^ {0,3}(#{3,6} +|\*\*)acceptance criteria[:*\s]*$/i;
const EMPTY = /^([-—–]*|none\.?|n\/a)$/i;

/** The labels in lines `first` to `last`. What is nested in a label or in another list item is never one. */
export function labelsIn(markdown: Markdown, first: number, last: number, notes?: Notes): Label[] {
  const labels: Label[] = [];
  let next = first;
  for (const line of between(markdown, first, last)) {
    if (line.number < next || line.hidden || line.indent === Infinity) continue;
    const label = labelAt(line, notes);
    const isItem = BULLET.test(line.text);
    const nested = isItem ? itemAt(markdown, line, last).slice(1) : [];
    if (label?.name === 'status') labels.push({ ...label, nested: [] });
    else if (label) {
      const list = label.value || nested.length > 0 ? nested : listAfter(markdown, label, last);
      labels.push({ ...label, nested: list });
      next = line.number + list.length + 1;
    } else next = line.number + nested.length + 1;
  }
  return labels;
}

/** The label's own value and the entries of its list, without those that mean "none". */
export function valuesOf(label: Label): { line: number; text: string }[] {
  const own = { line: label.line.number, text: label.value };
  return [own, ...listEntriesOf(label.nested)].filter(
    ({ text }) => !EMPTY.test(text.replace(/[*_`]/g, '') || text),
  );
}

function labelAt(line: MarkdownLine, notes?: Notes): Omit<Label, 'nested'> | undefined {
  if (CRITERIA_HEADING.test(line.text)) return { name: 'criteria', line, value: '', start: line.start };
  const [whole, emphasis, written = ''] = LABEL.exec(line.text) ?? [];
  if (!whole) return undefined;
  const word = plainWords(written);
  const name = NAMES.get(word);
  if (name)
    return { name, line, value: line.text.slice(whole.length).trim(), start: line.start + whole.length };
  if (notes && (emphasis || BULLET.test(line.text))) {
    const nearest = closest(word, [...NAMES.keys()]);
    if (distance(word, nearest) <= (nearest.length > 5 ? 2 : 1) && word[0] === nearest[0])
      notes.warn(
        line.number,
        `"${written}" is not a label, so it is read as text. Did you mean "${nearest}"?`,
      );
  }
  return undefined;
}

/** A list that follows its label without being indented under it. It ends at prose or at the next label. */
function listAfter(markdown: Markdown, label: Omit<Label, 'nested'>, last: number): MarkdownLine[] {
  if (BULLET.test(label.line.text) && label.name !== 'criteria') return [];
  let end = label.line.number;
  for (let line = markdown.lines[end]; line && end < last; line = markdown.lines[end]) {
    if (line.indent === Infinity) end++;
    else if (line.hidden || !BULLET.test(line.text) || (line.indent <= label.line.indent && labelAt(line)))
      break;
    else end += itemAt(markdown, line, last).length;
  }
  return between(markdown, label.line.number + 1, end);
}
