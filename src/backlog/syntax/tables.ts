import { plainWords } from '../status-words.ts';
import type { MarkdownLine } from './markdown.ts';

export interface Cell {
  text: string;
  /** Its offset in the file's text. */
  start: number;
}

export interface Row {
  line: MarkdownLine;
  cells: Cell[];
}

export interface Table {
  /** As written, and in the spelling of `plainWords`. */
  headers: string[];
  columns: string[];
  rows: Row[];
}

const MAX_COLUMNS = 50;

export function tablesIn(lines: MarkdownLine[]): Table[] {
  const tables: Table[] = [];
  let table: Table | undefined;
  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1];
    if (line.hidden || !line.text.includes('|')) table = undefined;
    else if (table) table.rows.push({ line, cells: cellsOf(line) });
    else if (above && line.text.includes('-') && !/[^\s|:-]/.test(line.text)) {
      const headers = cellsOf(above).map(({ text }) => text);
      const columns = headers.map((text) => (text === '#' ? 'id' : plainWords(text)));
      tables.push((table = { headers, columns, rows: [] }));
    }
  }
  return tables;
}

function cellsOf({ text, start }: MarkdownLine): Cell[] {
  let offset = start;
  const cells = text.split(/(?<!\\)\|/, MAX_COLUMNS).map((written) => {
    const cell = {
      text: written.trim(),
      start: offset + (written.trim() ? written.search(/\S/) : written.length >> 1),
    };
    offset += written.length + 1;
    return cell;
  });
  return text.trimStart().startsWith('|') ? cells.slice(1) : cells;
}
