// The page that the Web UI shows for a run. It renders HTML and images, so all outside text is escaped.
import { count, escapeMarkdown, oneLine } from '../text.ts';
import type { Ask, Question } from '../view.ts';
import { describeAmount } from './amounts.ts';
import type { Row, RunState } from './state.ts';
import { hasEnded, isUnstarted } from './stories.ts';

// Temporal allows 20 KB.
const MOST_ASKS = 5;
const MOST_ROWS = 30;

export function describeRun(run: RunState): string {
  const rows = [...run.stories.values()].filter(({ selected }) => selected);
  const landed = rows.filter(({ state }) => state === 'landed').length;
  const cost = run.usage.costUsd === null ? 'cost unknown' : dollars(run.usage.costUsd);
  // Actions hold nothing up, so they must not push an ask that does off the page.
  const asks = run.asks.toSorted((a, b) => Number(a.kind === 'action') - Number(b.kind === 'action'));
  return [
    `**${landed} of ${count(rows.length, 'story', 'stories')} landed** · ${count(run.usage.calls, 'call')} · ${cost}${run.phase === 'paused' ? ' · **paused**' : ''}`,
    ...asks.slice(0, MOST_ASKS).map(describeAsk),
    ...(asks.length > MOST_ASKS
      ? [`${count(asks.length - MOST_ASKS, 'more ask')}: see \`tidemill status\`.`]
      : []),
    ...run.outages.map(({ provider, fault, wait }) => {
      const until = wait.for === 'reset' ? ` until ${new Date(wait.until).toISOString()}` : '';
      return `**Waiting for ${plain(provider)}${until}:** ${plain(fault.message)}`;
    }),
    tableOf(rows),
    ...run.notices.slice(-3).map(({ text }) => `- ${plain(text)}`),
  ].join('\n\n');
}

/** The page of a story or a wave while it waits for a person. */
export function describeWait({ text }: Question): string {
  return `**Waits for a person:** ${plain(text, 500)}\n\nSettle it on the page of the parent workflow, or see \`tidemill status\`.`;
}

function describeAsk({ id, kind, story, text, choices, commit, evidence }: Ask): string {
  const ways = Object.entries(choices).map(([verb, effect]) => {
    const payload = JSON.stringify(verb === 'answer' ? { ask: id, text: '…' } : { ask: id });
    return `- Signal \`${verb}\` with \`${payload}\` to ${plain(effect)}`;
  });
  // Plans and diffs never enter a workflow.
  const shown = evidence !== undefined && kind !== 'question';
  return [
    `### ${kind === 'action' ? 'Action' : 'Ask'} ${id}${story === undefined ? '' : ` from ${plain(story)}`}`,
    plain(text, 500) +
      (commit ? ` Commit \`${commit.slice(0, 10)}\`.` : '') +
      (shown ? ' `tidemill status` shows the evidence.' : ''),
    ways.join('\n'),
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
      plain(row.title ?? '', 60),
      plain(row.wave, 30),
      row.attempts > 1 ? `${row.state}, attempt ${row.attempts}` : row.state,
      row.spent.usd === null ? '' : dollars(row.spent.usd),
      row.state === 'asking' ? '' : plain(row.reason ?? '', 100),
    ]);
  const heading = ['Story', 'Title', 'Wave', 'State', 'Cost', 'Note'];
  const table = [heading, heading.map(() => '---'), ...lines];
  const more = rows.length > MOST_ROWS ? `\n\n${rows.length - MOST_ROWS} more: see \`tidemill status\`.` : '';
  return table.map((cells) => `| ${cells.join(' | ')} |`).join('\n') + more;
}

function dollars(amount: number): string {
  return describeAmount('usd', amount);
}

function plain(text: string, length?: number): string {
  return escapeMarkdown(oneLine(text, length));
}
