// Stories that are rows of a table with an id, a title and a status.
import { plainWords } from '../status-words.ts';
import { type Label, labelNamed } from './labels.ts';
import { type Markdown, type MarkdownLine, pathTo, withoutEmphasis } from './markdown.ts';
import { type Table, tablesIn } from './tables.ts';

export interface StoryInTable {
  id: string;
  title: string;
  line: MarkdownLine;
  /** The cells under headers that are labels. */
  labels: Label[];
  blockedBy: string;
  dependsOn: string;
  /** Its remarks and tags, each as a line of a story's text. */
  prose: MarkdownLine[];
  /** The other cells, each after its header. */
  body: string;
}

const ID_COLUMN = /^(id|key|ticket|no|nr|(task|story|item) id)$/;
const TITLE_COLUMNS = [
  /^(title|name|summary)$/,
  /^(task|story|user story|item|feature|issue|bug)$/,
  /^description$/,
];
const ID = /^[*_~`[#]{0,4}([\p{L}\p{N}][\p{L}\p{N}_.-]{0,40}?)(?:[*_~`.]{0,4}|\]\(.*\))$/u;
const TICKET = /^\W{0,4}\p{Lu}{1,12}-?\d/u;

const REMARK_COLUMN = /^(notes?|remarks?|comments?)$/;
const LABEL_COLUMN = /^(labels?|tags?|milestone|resolution|blocks)$/;
/** These have ids and statuses too. */
const NOT_WORK = /\b(risks|decisions|questions|assumptions|(risk|decision) (log|register))( and \w+)?$/;

export function storyRows({ lines, headings }: Markdown): StoryInTable[] {
  let next = 0;
  return tablesIn(lines).flatMap((table) => {
    const line = table.rows[0]?.line.number ?? 0;
    while ((headings[next]?.line.number ?? Infinity) < line) next++;
    const above = pathTo(headings[next - 1]).filter(
      ({ level }, index, all) => level > 1 || index === all.length - 1,
    );
    return above.some(({ text }) => NOT_WORK.test(plainWords(text.slice(0, 100)))) ? [] : rowsOf(table);
  });
}

function rowsOf({ headers, columns, rows }: Table): StoryInTable[] {
  const named = columns.findIndex((column) => ID_COLUMN.test(column));
  const idAt = named < 0 && TICKET.test(rows[0]?.cells[0]?.text ?? '') ? 0 : named;
  const titleAt = TITLE_COLUMNS.map((pattern) =>
    columns.findIndex((column, index) => index !== idAt && pattern.test(column)),
  ).find((index) => index >= 0);
  const statusAt = columns.indexOf('status');
  if (idAt < 0 || statusAt < 0) return [];
  const names = columns.map(labelNamed);
  return rows.flatMap(({ line, cells }) => {
    const id = ID.exec(cells[idAt]?.text ?? '')?.[1];
    if (!id || !cells[statusAt]) return [];
    const labels = cells.flatMap(({ text, start }, index): Label[] => {
      const name = names[index];
      return name && name !== 'dependencies'
        ? [{ name, line, value: text, start, nested: [], staysInBody: false }]
        : [];
    });
    const others = cells.flatMap(({ text }, index) =>
      text && !names[index] && index !== idAt && index !== titleAt
        ? `**${withoutEmphasis(headers[index] ?? '').slice(0, 40)}:** ${text}`
        : [],
    );
    const prose = cells.flatMap(({ text }, index) => {
      const column = columns[index] ?? '';
      if (REMARK_COLUMN.test(column)) return { ...line, text };
      return LABEL_COLUMN.test(column) ? { ...line, text: `${column}: ${text}` } : [];
    });
    return {
      id,
      title: cells[titleAt ?? -1]?.text ?? '',
      line,
      labels,
      prose,
      blockedBy: cells[columns.indexOf('blocked by')]?.text ?? '',
      dependsOn: cells[names.indexOf('dependencies')]?.text ?? '',
      body: others.join('\n\n'),
    };
  });
}
