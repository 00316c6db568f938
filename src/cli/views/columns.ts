import stringWidth from 'string-width';
import type { Suggestion } from '../../client/report/summaries.ts';
import { oneLine } from '../../domain/text.ts';

/** One line for each row, with the cells aligned. A column that is empty throughout takes no room. */
export function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell, Infinity)));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, widthOf(cell))));
  const pad = (cell: string, width = 0): string =>
    width ? cell + ' '.repeat(width - widthOf(cell) + 2) : '';
  return cells.map((row) => row.reduce((line, cell, i) => line + pad(cell, widths[i]), '').trimEnd());
}

export function suggestionLines(suggestions: Suggestion[]): string[] {
  return columns(suggestions.map(({ command, effect }) => [command, `# ${effect}`])).map(
    (line) => `  ${line}`,
  );
}

/** Cuts a line to a number of terminal cells, of which some characters take two. */
export function fit(line: string, width: number): string {
  if (widthOf(line) <= width) return line;
  let kept = '';
  for (const char of line) {
    if (widthOf(kept + char) >= width) break;
    kept += char;
  }
  return `${kept}…`;
}

function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}
