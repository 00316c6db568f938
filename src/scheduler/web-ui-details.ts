// The pages that the Web UI shows as current details. It renders HTML and images, so all outside text is escaped.
import { optionLines } from '../domain/answer-options.ts';
import { pullRequestHeadline } from '../domain/pull-requests.ts';
import { countLanded } from '../domain/run-view-helpers.ts';
import type { Ask } from '../domain/run-view.ts';
import { count, inline } from '../domain/text.ts';
import { webText } from '../domain/web-ui-text.ts';
import type { ChildRequest, RequestKind } from '../domain/workflow-messages.ts';
import { modelLabel } from '../domain/workflow-policy.ts';
import { listedAsks } from './asks.ts';
import { describeAmount } from './budget-amounts.ts';
import type { RunState, StoryRow } from './run-state.ts';
import { hasEnded, isUnstarted } from './stories.ts';

// Temporal allows 20 KB.
const MOST_ASKS = 5;
const MOST_ROWS = 30;
const MOST_PULL_REQUESTS = 8;
const OPTION_WIDTH = 100;
/** The Web UI gives a table's cells no padding. */
const GAP = '\u2003';

const WAITS: Record<Exclude<RequestKind, 'ask'>, string> = {
  turn: 'Waits for the run to grant its next agent call.',
  landing: 'Waits for the merge.',
  move: 'Waits for the run to let it move the branch.',
  lull: 'Waits for its stories.',
  'pull-request': 'Waits for the forge, for its stories or for its turn to merge.',
};

/** What needs a person comes first. */
export function runDetails(run: RunState): string {
  const rows = [...run.stories.values()].filter(({ selected }) => selected);
  // Actions hold nothing up, so they must not push an ask that does off the page.
  const asks = listedAsks(run).toSorted((a, b) => Number(a.kind === 'action') - Number(b.kind === 'action'));
  const parked = rows.flatMap(({ id, state }) => (state === 'parked' ? id : []));
  return [
    ...(asks.length > 0 ? [describeNeed(asks.length)] : []),
    ...asks.slice(0, MOST_ASKS).map(describeAsk),
    ...andMore(asks.length - MOST_ASKS),
    ...(parked.length > 0 ? [`**Parked, until you retry:** ${webText(inline(parked), 300)}`] : []),
    describeProgress(run, rows),
    ...run.outages.map(({ fault, wait, ...scope }) => {
      const until = wait.for === 'reset' ? ` until ${new Date(wait.until).toISOString()}` : '';
      return `**Waiting for ${webText(modelLabel(scope))}${until}:** ${webText(fault.message)}`;
    }),
    ...(rows.length > 0 ? [tableOf(rows)] : []),
    ...andMore(rows.length - MOST_ROWS),
    ...run.pullRequests
      .filter(({ state }) => state !== 'merged')
      .slice(0, MOST_PULL_REQUESTS)
      .map((row) => webText(pullRequestHeadline(row), 250)),
    ...run.notices.slice(-3).map(({ text }) => webText(text)),
  ].join('\n\n');
}

/** The page of one of the run's children while it waits for the run. */
export function waitDetails(want: ChildRequest): string {
  if (want.kind !== 'ask') return WAITS[want.kind];
  return `**Waits for a person:** ${webText(want.question.text, 500)}\n\nSettle it with \`tidemill ui\`, or on the page of the parent workflow.`;
}

function describeNeed(asks: number): string {
  return `**${count(asks, 'ask waits', 'asks wait')} for a person.** \`tidemill ui\` has buttons for the signals below.`;
}

function describeProgress({ usage, budget, phase }: RunState, rows: StoryRow[]): string {
  const { selected, landed } = countLanded(rows);
  const ceiling = budget.usd === undefined ? '' : ` of ${dollars(budget.usd)}`;
  const cost =
    usage.costUsd === null
      ? 'cost unknown'
      : `${usage.unpricedCalls > 0 ? 'at least ' : ''}${dollars(usage.costUsd)}${ceiling}`;
  return [
    `**${landed} of ${count(selected, 'story', 'stories')} landed**`,
    ...(usage.calls > 0 ? [count(usage.calls, 'agent call'), cost] : []),
    ...(phase === 'running' ? [] : [`**${phase}**`]),
  ].join(' · ');
}

function describeAsk(ask: Ask): string {
  const { id, kind, story, text, choices, commit, evidence } = ask;
  const ways = Object.entries(choices).map(([verb, effect]) => {
    const payload = JSON.stringify(verb === 'answer' ? { ask: id, text: '…' } : { ask: id });
    return [`\`${verb}\``, `\`${payload}\``, webText(effect)];
  });
  // Plans and diffs never enter a workflow.
  const hasEvidence = evidence !== undefined && kind !== 'question';
  return [
    `**${kind === 'action' ? 'Action' : 'Ask'} ${id}${story === undefined ? '' : ` from ${webText(story)}`}:** ` +
      webText(text, 500) +
      (commit ? ` Commit \`${commit.slice(0, 10)}\`.` : '') +
      (hasEvidence ? ' `tidemill status` shows the evidence.' : ''),
    ...optionLines(ask, OPTION_WIDTH).map((line) => webText(line)),
    table(['Signal', 'Data', 'To'], ways),
  ].join('\n\n');
}

/** A long table keeps the stories that are under way, then those that went wrong. */
function tableOf(rows: StoryRow[]): string {
  const rank = (row: StoryRow): number =>
    row.state === 'landed' ? 3 : isUnstarted(row) ? 2 : hasEnded(row) ? 1 : 0;
  const shown = rows.length <= MOST_ROWS ? rows : rows.toSorted((a, b) => rank(a) - rank(b));
  return table(
    ['Story', 'Title', 'State', 'Cost'],
    shown
      .slice(0, MOST_ROWS)
      .map(({ id, title = '', state, attempts, reason, spent }) => [
        webText(id, 40),
        webText(title, 60),
        state +
          (attempts > 1 ? `, attempt ${attempts}` : '') +
          (reason && state !== 'asking' ? `: ${webText(reason, 100)}` : ''),
        spent.calls === 0 ? '' : spent.usd === null ? 'unknown' : dollars(spent.usd),
      ]),
  );
}

function table(heading: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(`${GAP} | `)} |`;
  return [line(heading), `|${' :-- |'.repeat(heading.length)}`, ...rows.map(line)].join('\n');
}

function andMore(hidden: number): string[] {
  return hidden > 0 ? [`And ${hidden} more: see \`tidemill status\`.`] : [];
}

function dollars(amount: number): string {
  return webText(describeAmount('usd', amount));
}
