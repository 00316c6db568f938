import { count, oneLine } from '../../domain/text.ts';
import type { AgentStats, AverageStory, Stats } from '../stats.ts';
import type { StoryCounts } from '../stats/story-records.ts';
import { type Block, bulletList, paragraph, section, table } from './blocks.ts';
import { formatCost, formatDuration, formatPromptBytes, formatUsage } from './format-values.ts';

const MOST_ROWS = 12;
const NAME_WIDTH = 60;

export function statsBlocks(stats: Stats): Block[] {
  const { runs, stories, usage, perStory, agents, rejections, checks, waits, notMeasured } = stats;
  const totals = [
    `${count(runs, 'run')}: ${formatUsage(usage)}.`,
    ...describeOutcomes(stories),
    ...(perStory ? [describeAverage(perStory)] : []),
  ];
  return [
    ...section('Stories', paragraph(totals.join('\n'))),
    ...section(
      'Agents',
      table(
        ['Role', 'Agent', 'Stories', 'Landed', 'First', 'Revised', 'Reverted', 'Calls', 'Time', 'Cost'],
        agents.toSorted((a, b) => a.role.localeCompare(b.role)).map(agentRow),
      ),
    ),
    ...section(
      'What turned work down',
      firstRows(
        ['Times', 'Kind', 'Name'],
        rejections.map(({ count, kind, name }) => [String(count), kind, oneLine(name, NAME_WIDTH)]),
      ),
    ),
    ...section(
      'Checks',
      firstRows(
        ['Check', 'Runs', 'Failed', 'Flaky', 'Time'],
        checks.map(({ command, runs, failed, flaky, ms }) => [
          oneLine(command, NAME_WIDTH),
          ...[runs, failed, flaky].map(String),
          formatDuration(ms),
        ]),
      ),
    ),
    ...section(
      'Waiting for people',
      table(
        ['Kind', 'Asks', 'Expired', 'Median', 'Longest', 'In all'],
        waits.map(({ kind, asks, expired, medianMs, longestMs, ms }) => [
          kind,
          ...[asks, expired].map(String),
          ...[medianMs, longestMs, ms].map(formatDuration),
        ]),
      ),
    ),
    ...section('Not measured', bulletList(notMeasured)),
  ];
}

function describeOutcomes({
  total,
  landed,
  firstAttempt,
  revised,
  reverted,
  ...rest
}: StoryCounts): string[] {
  const others = Object.entries(rest).flatMap(([outcome, amount]) =>
    amount ? `, ${amount} ${outcome}` : [],
  );
  return [
    `${landed} of ${count(total, 'story', 'stories')} landed${others.join('')}.`,
    ...(landed > 0
      ? [
          `Of those that landed: ${firstAttempt} at the first attempt, ${revised} revised, ${reverted} reverted.`,
        ]
      : []),
  ];
}

function describeAverage({ calls, costUsd, ms, promptBytes, basis }: AverageStory): string {
  const amounts = [
    count(Number(calls.toFixed(1)), 'agent call'),
    formatPromptBytes(promptBytes),
    formatDuration(ms),
  ]
    .filter(Boolean)
    .join(', ');
  const runs = basis.runs === 1 ? 'the one run' : `the last ${basis.runs} runs`;
  return `For each story, in ${runs} that landed any: ${amounts}, cost ${formatCost({ calls, costUsd })}.`;
}

function agentRow({ role, agent, model, stories, usage, ms }: AgentStats): string[] {
  const { total, landed, firstAttempt, revised, reverted } = stories;
  return [
    role,
    model === null ? agent : `${agent} (${model})`,
    // A wave's reviewer works on no one story.
    ...[total, landed, firstAttempt, revised, reverted].map((amount) => (total > 0 ? String(amount) : '')),
    String(usage.calls),
    formatDuration(ms),
    formatCost(usage),
  ];
}

function firstRows(head: string[], rows: string[][]): Block[] {
  const rest = rows.length - MOST_ROWS;
  return [
    ...table(head, rows.slice(0, MOST_ROWS)),
    ...paragraph(rest > 0 ? `\`tidemill stats --json\` has ${rest} more.` : undefined),
  ];
}
