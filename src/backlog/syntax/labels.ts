// The `- **Label:** value` lines of a story in BACKLOG.md.
import { closest, distance } from 'fastest-levenshtein';
import type { Notes } from '../reader-types.ts';
import { plainWords } from '../status-words.ts';
import {
  between,
  BULLET,
  isIntroduced,
  itemAt,
  listEntriesOf,
  type Markdown,
  type MarkdownLine,
} from './markdown.ts';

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
  /** Its line up to the next label, and the offset at which that starts. */
  value: string;
  start: number;
  /** The lines below it that belong to it. */
  nested: MarkdownLine[];
  /** Whether its line is also text for the agent, and so part of the story's hash. */
  staysInBody: boolean;
  /** Whether it may be a field of what the story builds, as under "The reply has:". */
  isExample?: boolean;
}

type LabelInLine = Omit<Label, 'nested'>;

const NAMES = new Map(
  Object.entries(SPELLINGS).flatMap(([name, words]) => words.map((word) => [word, name as LabelName])),
);
const LABEL =
  /^\s*(?:(?:[-*+•]|\d{1,9}[.)])\s+)?([*_]{0,2})([A-Za-z][A-Za-z _-]{1,24})[*_]{0,2}\s?[:：](?:\1(?![^\s\w`]))?\s*/;
/** A further label on a line: after a bar or a dot, in bold, or else after any punctuation. */
const NEXT_LABEL =
  /(?:([|·•] {0,9}|\s(?=\*\*|__))|[,;—–] {0,9}|\s[-/] | {2})([*_]{0,2})([A-Za-z][A-Za-z _-]{1,24})[*_]{0,2}\s?[:：]\2?(?:\s{1,9}|$)/g;
/** Their values are prose or commands, in which anything may stand. */
const TAKES_WHOLE_LINE: LabelName[] = ['criteria', 'reproduce', 'blockedReason'];
const LABEL_IN_PROSE =
  /(?:\*\*([A-Za-z ]{2,20})(?::\*\*|\*\*:)|^\|[ *]{0,9}([A-Za-z ]{2,20})[*:]{0,3} {0,40}\|(?=[^|]*\|\s*$))((?:(?!\*\*[A-Za-z ]{2,20}[:*])[^|·•])*)/g;
/** A status or a dependency there is a hint. */
const COUNTS_IN_PROSE: LabelName[] = [
  'priority',
  'risk',
  'paths',
  'epic',
  'approve',
  'heldBy',
  'blockedReason',
];
const NEEDS_OWN_LINE: LabelName[] = ['allow', 'reproduce', 'repository', 'closes', 'criteria'];
const LONGEST_LINE_OF_LABELS = 1000;
export const PLAN_FILE = /[^\s`([\]]{1,300}\.(md|markdown|txt|rst)\b/i;
const CRITERIA_HEADING = /^ {0,3}(#{3,6} +|\*\*)acceptance criteria[:*\s]*$/i;
const EMPTY = /^([-—–]*|none\.?|n\/a)$/i;

/** The labels in lines `first` to `last`. What is nested in a label or in another list item is never one. */
export function labelsIn(markdown: Markdown, first: number, last: number, notes?: Notes): Label[] {
  const labels: Label[] = [];
  let next = first;
  for (const line of between(markdown, first, last)) {
    if (line.number < next || line.hidden || line.indent === Infinity) continue;
    const first = labelAt(line, notes);
    const onLine = labelsOnLine(line, first);
    const label = onLine.pop();
    const nested = BULLET.test(line.text) ? itemAt(markdown, line, last).slice(1) : [];
    for (const earlier of onLine) labels.push({ ...earlier, nested: [] });
    if (!first || first.name === 'status') {
      if (label) labels.push({ ...label, nested: [] });
      if (!first) next = line.number + nested.length + 1;
    } else if (label) {
      const list = first.value || nested.length > 0 ? nested : listAfter(markdown, first, last);
      labels.push({ ...label, nested: list });
      next = line.number + list.length + 1;
    }
  }
  return labels.map((label, index) =>
    label.name === 'status' && isExample(markdown, label, [labels[index - 1], labels[index + 1]])
      ? { ...label, isExample: true }
      : label,
  );
}

/** The label's own value and the entries of its list, without those that mean "none". */
export function valuesOf(label: Label): { line: number; text: string }[] {
  const own = { line: label.line.number, text: label.value };
  return [own, ...listEntriesOf(label.nested)].filter(
    ({ text }) => !EMPTY.test(text.replace(/[*_`]/g, '') || text),
  );
}

/**
 * Bold labels in a quotation, a nested item or a sentence, and rows of a table of fields. Such text may be pasted from
 * elsewhere, so it can hold a story in, but not permit it anything or name a command.
 */
export function labelsInProse(lines: MarkdownLine[], notes: Notes): Label[] {
  return lines.flatMap((line) => {
    if (line.hidden || line.text.length > LONGEST_LINE_OF_LABELS) return [];
    return [...line.text.matchAll(LABEL_IN_PROSE)].flatMap(({ 1: bold, 2: cell, 3: value = '' }): Label[] => {
      const name = labelNamed(bold ?? cell ?? '');
      if (name && COUNTS_IN_PROSE.includes(name))
        return [{ name, line, value: value.trim(), start: line.start, nested: [], staysInBody: true }];
      if (name && bold && NEEDS_OWN_LINE.includes(name))
        notes.warn(
          line.number,
          `"${bold}" is read as text here. To use it as a label, start a line with it.`,
        );
      return [];
    });
  });
}

export function labelNamed(written: string): LabelName | undefined {
  return NAMES.get(plainWords(written));
}

/** It is in plain type, stands beside no other label, and is introduced or indented as code. */
function isExample({ lines }: Markdown, { line }: Label, neighbours: (Label | undefined)[]): boolean {
  if (LABEL.exec(line.text)?.[1]) return false;
  if (neighbours.some((other) => other && Math.abs(other.line.number - line.number) <= 1)) return false;
  return isIntroduced(lines, line.number - 1) || (line.indent >= 4 && !BULLET.test(line.text));
}

/** As in `**Size:** S · **Status:** done`. `first` is the label that the line starts with. */
function labelsOnLine(line: MarkdownLine, first: LabelInLine | undefined): LabelInLine[] {
  const labels = first ? [first] : [];
  const from = first ? first.start - line.start : LABEL.exec(line.text)?.[0].length;
  if (from === undefined || line.text.length > LONGEST_LINE_OF_LABELS) return labels;
  const withoutCode = line.text.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, (code) =>
    '`'.repeat(code.length),
  );
  let open = first;
  for (const { 0: whole, 1: strong, 2: emphasis, 3: written = '', index } of withoutCode.matchAll(
    NEXT_LABEL,
  )) {
    const name = labelNamed(written);
    if (open && TAKES_WHOLE_LINE.includes(open.name)) break;
    if (index < from - 1 || !(strong || emphasis || (first && name)) || name === 'criteria') continue;
    if (open)
      labels.splice(-1, 1, { ...open, value: line.text.slice(open.start - line.start, index).trim() });
    const end = index + whole.length;
    const staysInBody = first?.staysInBody ?? true;
    open = name && { name, line, value: line.text.slice(end).trim(), start: line.start + end, staysInBody };
    if (open) labels.push(open);
  }
  return labels;
}

/** A plan written in place, or a risk in the author's own words, is also text for the agent. */
function isAlsoText(name: LabelName, value: string): boolean {
  if (name === 'plan')
    return !PLAN_FILE.test(value.slice(0, LONGEST_LINE_OF_LABELS)) && !/^([-—–]|none)$/i.test(value);
  return name === 'risk' && value.includes(' ');
}

function labelAt(line: MarkdownLine, notes?: Notes): LabelInLine | undefined {
  if (CRITERIA_HEADING.test(line.text))
    return { name: 'criteria', line, value: '', start: line.start, staysInBody: false };
  const [whole, emphasis, written = ''] = LABEL.exec(line.text) ?? [];
  if (!whole) return undefined;
  const word = plainWords(written);
  const name = NAMES.get(word);
  const value = line.text.slice(whole.length).trim();
  if (name)
    return { name, line, value, start: line.start + whole.length, staysInBody: isAlsoText(name, value) };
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
function listAfter(markdown: Markdown, label: LabelInLine, last: number): MarkdownLine[] {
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
