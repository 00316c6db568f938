import path from 'node:path';
import { optionLines } from '../../domain/answer-options.ts';
import type { Ask, Decision, RunView } from '../../domain/run-view.ts';
import { inline, oneLine } from '../../domain/text.ts';
import { weighedTokens } from '../../domain/usage.ts';
import { gatesNotRun } from '../../evidence/gates-not-run.ts';
import { isCall, type StoredStep } from '../../evidence/steps.ts';
import type { FullStatus } from '../landed/outstanding.ts';
import { type Block, bulletList, code, heading, paragraph, section, table } from './blocks.ts';
import { usageByRole } from './evidence.ts';
import {
  formatBudget,
  formatCost,
  formatSpan,
  formatTime,
  formatUsage,
  shortCommit,
} from './format-values.ts';
import { describeSandbox, refusalBlocks, type SandboxSummary } from './sandbox.ts';
import { stepsOfAccounts, type StoryAccount } from './story-account.ts';
import { evidenceOfStory } from './story-evidence.ts';
import {
  cautions,
  describePause,
  describeReverts,
  describeRevisions,
  nextCommands,
  progressOf,
  reasonOf,
  type Suggestion,
  titleOf,
  waysToSettle,
} from './summaries.ts';

/** Everything that a report is made from. */
export interface Report {
  status: FullStatus;
  steps: StoredStep[];
  /** The stories that the run worked on, and the others that are not yet accepted. */
  accounts: StoryAccount[];
  /** What each agent cannot do. */
  agentLimits: string[];
  /** Absent if the run's rules are gone. */
  sandbox?: SandboxSummary;
  now: number;
}

function titleOfReport({ status: { project, view } }: Report): string {
  return `${path.basename(project.root)}: ${progressOf(view)} on ${project.branch}`;
}

/** What happened, and what needs a reader's attention. */
export function overviewBlocks(report: Report): Block[] {
  const { status, steps } = report;
  const { view } = status;
  const worthALook = [
    ...cautions(status, [...steps, ...stepsOfAccounts(report.accounts)]),
    ...view.pauses.map(describePause),
    ...status.warnings,
  ];
  return [
    heading(1, titleOfReport(report)),
    ...paragraph(view.reason),
    ...bulletList(facts(report)),
    ...section('Waiting for a person', view.asks.flatMap(askBlocks)),
    ...section('Stories', storiesTable(report)),
    ...section('Pull requests', pullRequestsTable(view)),
    ...section('Not yet accepted', unacceptedTable(status), describeReverts(status).flatMap(paragraph)),
    ...section('Deferred', deferredTable(status)),
    ...section('Worth a look', bulletList(worthALook)),
    ...section('Refused by the sandbox', refusalBlocks(report.sandbox?.refused ?? [], status.rules)),
    ...section('Gates that did not run', bulletList(gatesNotRun(status))),
    ...section('How to go on', view.exitCode === 0 ? [] : commands(nextCommands(status))),
  ];
}

/** The evidence, the decisions and the cost. */
export function detailBlocks(report: Report): Block[] {
  const { status, steps, accounts, agentLimits } = report;
  const { decisions, droppedDecisions, waves, notices } = status.view;
  const evidence = accounts.flatMap((account) => evidenceOfStory(status, account));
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

function facts({ status: { view, state, rules }, sandbox, now }: Report): string[] {
  const repositories = Object.entries(rules?.repositories ?? {});
  const tips = repositories.map(([name, { root, branch, base, baseCommit }]) => {
    const tip = view.tips[name];
    const place = repositories.length > 1 ? `${branch} of ${path.basename(root)}` : branch;
    const standing = tip
      ? `is at ${shortCommit(tip)}`
      : tip === undefined
        ? 'has not moved'
        : 'has been rebuilt since';
    return `${place} ${standing}, on ${base}${baseCommit && ` at ${shortCommit(baseCommit)}`}`;
  });
  return [
    `Run ${view.epoch}: ${state}${view.exitCode === undefined ? '' : `, exit code ${view.exitCode}`}`,
    `Started ${formatTime(view.startedAt)}; ${formatSpan(view, now)}${view.endedAt ? '' : ' so far'}`,
    ...tips,
    ...(sandbox ? [`Sandbox: ${describeSandbox(sandbox)}`] : []),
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

function pullRequestsTable({ pullRequests = [] }: RunView): Block[] {
  return table(
    ['Stories', 'State', 'Address', 'Remark'],
    pullRequests.map(({ stories, state, url = '', reason = '' }) => [inline(stories), state, url, reason]),
  );
}

function unacceptedTable({ unaccepted }: FullStatus): Block[] {
  return table(
    ['Story', 'Title', 'Commit', 'Revisions'],
    unaccepted.map((story) => [
      story.id,
      story.title,
      shortCommit(story.commit ?? ''),
      describeRevisions(story),
    ]),
  );
}

function deferredTable({ deferred }: FullStatus): Block[] {
  return table(
    ['Entry', 'From', 'Place', 'What'],
    deferred.map(({ id, origin, file, line, summary }) => [
      id,
      origin,
      [file, line].filter(Boolean).join(':'),
      summary,
    ]),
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
