// The page that the Web UI shows for a run. It renders HTML and images, so all outside text is escaped.
import { count, escapeMarkdown, fenced, oneLine } from '../text.ts';
import type { Ask } from '../view.ts';
import type { Row, RunState } from './state.ts';
import { hasEnded, isUnstarted } from './stories.ts';

// Temporal allows 20 KB.
const MOST_ASKS = 5;
const MOST_ROWS = 30;

export function describeRun(run: RunState): string {
  const rows = [...run.stories.values()].filter(({ selected }) => selected);
  const landed = rows.filter(({ state }) => state === 'landed').length;
  const cost = run.usage.costUsd === null ? 'cost unknown' : `$${run.usage.costUsd.toFixed(2)}`;
  return [
    `**${landed} of ${count(rows.length, 'story', 'stories')} landed** · ${run.phase} · ${count(run.usage.calls, 'call')} · ${cost}`,
    ...run.asks.slice(0, MOST_ASKS).map(describeAsk),
    ...(run.asks.length > MOST_ASKS
      ? [`${count(run.asks.length - MOST_ASKS, 'more ask')}: see \`tidemill status\`.`]
      : []),
    ...run.outages.map(({ provider, fault, wait }) => {
      const until = wait.for === 'reset' ? ` until ${new Date(wait.until).toISOString()}` : '';
      return `**Waiting for ${plain(provider)}${until}:** ${plain(fault.message)}`;
    }),
    tableOf(rows),
    ...run.notices.slice(-3).map(({ text }) => `- ${plain(text)}`),
  ].join('\n\n');
}

function describeAsk({ id, story, text, choices }: Ask): string {
  const ways = Object.entries(choices).map(([verb, effect]) => `\`${verb}\` to ${plain(effect)}`);
  return [
    `### Ask ${id}${story === undefined ? '' : ` · ${plain(story)}`}`,
    plain(text, 500),
    `Send the signal ${ways.join(', or ')}, with:`,
    fenced(JSON.stringify(choices.answer ? { ask: id, text: '…' } : { ask: id }), 'json'),
  ].join('\n\n');
}

/** A long table keeps the stories that are under way, then those that went wrong. */
function tableOf(rows: Row[]): string {
  const rank = (row: Row): number =>
    row.state === 'landed' ? 3 : isUnstarted(row) ? 2 : hasEnded(row) ? 1 : 0;
  const shown =
    rows.length <= MOST_ROWS ? rows : [0, 1, 2, 3].flatMap((at) => rows.filter((row) => rank(row) === at));
  const lines = shown
    .slice(0, MOST_ROWS)
    .map((row) => [
      plain(row.id, 40),
      plain(row.wave, 30),
      row.state,
      row.attempts,
      plain(row.reason ?? '', 100),
    ]);
  const table = [['Story', 'Wave', 'State', 'Attempts', 'Reason'], Array<string>(5).fill('---'), ...lines];
  const more = rows.length > MOST_ROWS ? `\n\n${rows.length - MOST_ROWS} more: see \`tidemill status\`.` : '';
  return table.map((cells) => `| ${cells.join(' | ')} |`).join('\n') + more;
}

function plain(text: string, length?: number): string {
  return escapeMarkdown(oneLine(text, length));
}
