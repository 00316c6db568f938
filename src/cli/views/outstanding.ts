import type { Outstanding } from '../../client/landed/outstanding.ts';
import { shortCommit } from '../../client/report/format-values.ts';
import { describeReverts, describeRevisions } from '../../client/report/summaries.ts';
import { oneLine } from '../../domain/text.ts';
import { columns, fit } from './columns.ts';

const MOST_ROWS = 10;
const TEXT_WIDTH = 60;

/** Paragraphs on what is not yet accepted, and on what is deferred. */
export function outstandingLines(outstanding: Outstanding): string[][] {
  const { unaccepted, deferred } = outstanding;
  const short = (text: string): string => fit(oneLine(text), TEXT_WIDTH);
  return [
    listed('Landed, and not yet accepted:', 'report', unaccepted, (story) => [
      story.id,
      short(story.title),
      shortCommit(story.commit ?? ''),
      describeRevisions(story),
    ]),
    describeReverts(outstanding),
    listed('Deferred, for `tidemill sweep`:', 'ledger', deferred, ({ id, summary, origin }) => [
      id,
      short(summary),
      origin,
    ]),
  ];
}

function listed<Item>(
  title: string,
  command: string,
  items: Item[],
  rowOf: (item: Item) => string[],
): string[] {
  if (items.length === 0) return [];
  const more = items.length - MOST_ROWS;
  const rest = more > 0 ? [`and ${more} more, which \`tidemill ${command}\` lists`] : [];
  return [title, ...[...columns(items.slice(0, MOST_ROWS).map(rowOf)), ...rest].map((line) => `  ${line}`)];
}
