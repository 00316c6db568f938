// One test may go through all the rows of a table, and then no result shows that there are fewer.
import type { ChangedFile } from '../../domain/code-change.ts';
import type { TextSpan } from '../../domain/text.ts';
import type { SourceText } from './assertions.ts';
import { spanHas, valuesIn } from './expressions.ts';

// Innermost brackets with several items, that are themselves an item and not a call's arguments.
const ROW = /(?<=[,:[{(]\s{0,200})[[{(][^[\]{}()]{0,1000}[\]})]/g;
const LOOP = /\b(for|forEach|each|parametrize|map)\b/;
const LINE_IS_ROW = /\.([ct]sv|jsonl)$/;

/** The values of each row in a test file or a data file. Brackets inside an assertion are its expectation. */
export function rowsIn(
  path: string,
  { text, code }: SourceText,
  assertions: TextSpan[],
  within: TextSpan[],
): string[][] {
  if (LINE_IS_ROW.test(path))
    return text
      .split('\n')
      .map(valuesIn)
      .filter((values) => values.length > 0);
  if (!path.endsWith('.json') && !LOOP.test(code)) return [];
  const isIn = (spans: TextSpan[], index: number): boolean => spans.some((span) => spanHas(span, index));
  return [...code.matchAll(ROW)]
    .filter(({ 0: row, index }) => row.includes(',') && isIn(within, index) && !isIn(assertions, index))
    .map(({ 0: row, index }) => valuesIn(text.slice(index, index + row.length)))
    .filter((values) => values.length > 0);
}

/** The values in the lines that these files gain. */
export function writtenValues(files: ChangedFile[]): Set<string> {
  return new Set(files.flatMap(({ added }) => added.flatMap(({ text }) => valuesIn(text))));
}
