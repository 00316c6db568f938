import path from 'node:path';
import { optionLines } from '../../domain/answer-options.ts';
import type { Ask, Decision, StoryView } from '../../domain/run-view.ts';
import { oneLine } from '../../domain/text.ts';
import { weighedTokens } from '../../domain/usage.ts';
import { stepsAbout } from '../runs/past-runs.ts';
import type { Status } from '../runs/read-status.ts';
import { isCall, type StoredStep } from '../runs/steps.ts';
import { type Block, bulletList, code, heading, paragraph, section, subsection, table } from './blocks.ts';
import {
  checksTable,
  criteriaBlocks,
  criteriaEvidence,
  latestChecks,
  testsBlocks,
  usageByRole,
} from './evidence.ts';
import {
  formatBudget,
  formatCost,
  formatSpan,
  formatTime,
  formatUsage,
  shortCommit,
} from './format-values.ts';
import {
  cautions,
  describePause,
  gatesNotRun,
  nextCommands,
  progressOf,
  reasonOf,
  type Suggestion,
  titleOf,
  waysToSettle,
} from './summaries.ts';

/** Everything that a report is made from. */
export interface Report {
  status: Status;
  steps: StoredStep[];
  /** What each agent cannot do. */
  agentLimits: string[];
  now: number;
}

export function titleOfReport({ status: { project, view } }: Report): string {
  return `${path.basename(project.root)}: ${progressOf(view)} on ${project.branch}`;
}

/** What happened, and what needs a reader's attention. */
export function overviewBlocks(report: Report): Block[] {
  const { status, steps } = report;
  const { view } = status;
  const worthALook = [...cautions(status, steps), ...view.pauses.map(describePause), ...status.warnings];
  return [
    heading(1, titleOfReport(report)),
    ...paragraph(view.reason),
    ...bulletList(facts(report)),
    ...section('Waiting for a person', view.asks.flatMap(askBlocks)),
    ...section('Stories', storiesTable(report)),
    ...section('Worth a look', bulletList(worthALook)),
    ...section('Gates that did not run', bulletList(gatesNotRun(status))),
    ...section('How to go on', view.exitCode === 0 ? [] : commands(nextCommands(status))),
  ];
}

/** The evidence, the decisions and the cost. */
export function detailBlocks(report: Report): Block[] {
  const { status, steps, agentLimits } = report;
  const { stories, decisions, droppedDecisions, waves, notices } = status.view;
  const evidence = stories.flatMap((story) => storyEvidence(status, story, stepsAbout(steps, story.id)));
  const waveRows = waves.map(({ name, state, reason }) => [name, state, reason ?? '']);
  return [
    ...section('Evidence', evidence),
    ...section('Waves', table(['Wave', 'State', 'Reason'], waveRows), findingsTable(steps)),
    ...section(
      'Decisions',
      paragraph(droppedDecisions ? `The oldest ${droppedDecisions} decisions were not kept.` : undefined),
      table(['When', 'Who', 'What', 'About', 'Said'], decisions.map(decisionRow)),
    ),
    ...section('Cost by role', costTable(steps)),
    ...section('What the agents cannot do', bulletList(agentLimits)),
    ...section(
      'Notices',
      bulletList(notices.filter(({ kind }) => kind !== 'warning').map(({ text }) => text)),
    ),
  ];
}

function askBlocks(ask: Ask): Block[] {
  const about = [ask.kind, ask.story].filter(Boolean).join(', ');
  return [
    ...paragraph(`${ask.id} (${about}): ${ask.text}`),
    ...code(optionLines(ask).join('\n')),
    ...commands(waysToSettle(ask)),
  ];
}

function facts({ status: { view, state, rules }, now }: Report): string[] {
  const repositories = Object.entries(rules?.repositories ?? {});
  const tips = repositories.map(([name, { root, branch, base, baseCommit }]) => {
    const tip = view.tips[name];
    const place = repositories.length > 1 ? `${branch} of ${path.basename(root)}` : branch;
    return `${place} ${tip ? `is at ${shortCommit(tip)}` : 'has not moved'}, on ${base} at ${shortCommit(baseCommit)}`;
  });
  return [
    `Run ${view.epoch}: ${state}${view.exitCode === undefined ? '' : `, exit code ${view.exitCode}`}`,
    `Started ${formatTime(view.startedAt)}; ${formatSpan(view, now)}${view.endedAt ? '' : ' so far'}`,
    ...tips,
    // A run takes up its budget when it has opened.
    ...(view.phase === 'opening' || view.phase === 'refused'
      ? []
      : [`Used ${formatUsage(view.usage)}; budget ${formatBudget(view.budget)}`]),
  ];
}

function storiesTable({ status, now }: Report): Block[] {
  const { view } = status;
  return table(
    ['Story', 'Title', 'State', 'Attempts', 'Time', 'Cost', 'Commit or reason'],
    view.stories.map((story) => [
      story.id,
      titleOf(status, story.id),
      story.state,
      String(story.attempts),
      formatSpan(story, view.endedAt ?? now),
      formatCost(story),
      [shortCommit(story.commit ?? ''), reasonOf(story, view)].filter(Boolean).join(': '),
    ]),
  );
}

function storyEvidence(status: Status, { id, state }: StoryView, steps: StoredStep[]): Block[] {
  if (steps.length === 0) return [];
  const account = steps
    .filter(isCall)
    .findLast(({ role, reply }) => role === 'implement' && reply?.outcome === 'ok');
  const failure = state === 'landed' ? undefined : steps.findLast((step) => step.rejection)?.rejection;
  const costs = usageByRole(steps)
    .filter(([, usage]) => usage.calls > 0)
    .map(([role, usage]) => `${role} ${formatCost(usage)}`);
  return subsection(
    `${id}: ${titleOf(status, id)}`,
    paragraph(account?.reply?.summary),
    criteriaBlocks(criteriaEvidence(status.stories.get(id), steps)),
    checksTable(latestChecks(steps)),
    testsBlocks(steps),
    paragraph(failure && `Last turned down: ${failure.summary}`),
    code(failure?.detail),
    paragraph(costs.length > 0 ? `Cost: ${costs.join(', ')}` : undefined),
  );
}

function findingsTable(steps: StoredStep[]): Block[] {
  const reviews = steps.filter(isCall).filter(({ role }) => role === 'review');
  const rows = reviews.flatMap(({ wave = '', attempt, reply }) =>
    (reply?.findings ?? []).map(({ severity, file, line, summary }) => [
      wave,
      String(attempt),
      severity,
      [file, line].filter(Boolean).join(':'),
      summary,
    ]),
  );
  return table(['Wave', 'Round', 'Severity', 'Place', 'Finding'], rows);
}

function decisionRow({ at, by, verb, ask, story, about, text }: Decision): string[] {
  return [formatTime(at), by, [verb, ask, story].filter(Boolean).join(' '), oneLine(about ?? ''), text ?? ''];
}

function costTable(steps: StoredStep[]): Block[] {
  return table(
    ['Role', 'Calls', 'Tokens', 'Cost'],
    usageByRole(steps).map(([role, usage]) => {
      const tokens = weighedTokens(usage);
      return [
        role,
        String(usage.calls),
        tokens ? tokens.toLocaleString('en-US') : 'unknown',
        formatCost(usage),
      ];
    }),
  );
}

function commands(suggestions: Suggestion[]): Block[] {
  return code(suggestions.map(({ command, effect }) => `${command}  # ${oneLine(effect)}`).join('\n'));
}
