import path from 'node:path';
import { oneLine } from '../domain/text.ts';
import { weighedTokens } from '../domain/usage.ts';
import type { Decision, StoryView } from '../domain/view.ts';
import { stepsAbout } from '../runs/history.ts';
import { type Status, titleOf } from '../runs/status.ts';
import { isCall, type Step } from '../runs/steps.ts';
import { type Block, code, heading, list, paragraph, section, table } from './document.ts';
import { checksTable, criteriaEvidence, criteriaTable, latestChecks, usageByRole } from './evidence.ts';
import { formatBudget, formatCost, formatSpan, formatTime, formatUsage, shortCommit } from './format.ts';
import {
  cautions,
  describePause,
  gatesNotRun,
  nextCommands,
  progressOf,
  reasonOf,
  type Suggestion,
  waysToSettle,
} from './remarks.ts';

/** Everything that a report is made from. */
export interface Report {
  status: Status;
  steps: Step[];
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
  return [
    heading(1, titleOfReport(report)),
    ...paragraph(view.reason),
    ...list(facts(report)),
    ...section(
      2,
      'Waiting for a person',
      ...view.asks.map((ask) => [
        ...paragraph(`${ask.id} (${[ask.kind, ask.story].filter(Boolean).join(', ')}): ${ask.text}`),
        ...commands(waysToSettle(ask)),
      ]),
    ),
    ...section(2, 'Stories', storiesTable(report)),
    ...section(
      2,
      'Worth a look',
      list([...cautions(status, steps), ...view.pauses.map(describePause), ...status.warnings]),
    ),
    ...section(2, 'Gates that did not run', list(gatesNotRun(status))),
    ...section(2, 'How to go on', view.exitCode === 0 ? [] : commands(nextCommands(status))),
  ];
}

/** The evidence, the decisions and the cost. */
export function detailBlocks(report: Report): Block[] {
  const { status, steps, agentLimits } = report;
  const { stories, decisions, waves, notices } = status.view;
  return [
    ...section(
      2,
      'Evidence',
      ...stories.map((story) => storyEvidence(status, story, stepsAbout(steps, story.id))),
    ),
    ...section(
      2,
      'Waves',
      table(
        ['Wave', 'State', 'Reason'],
        waves.map(({ name, state, reason }) => [name, state, reason ?? '']),
      ),
      findingsTable(steps),
    ),
    ...section(2, 'Decisions', table(['When', 'Who', 'What', 'About', 'Said'], decisions.map(decisionRow))),
    ...section(2, 'Cost by role', costTable(steps)),
    ...section(2, 'What the agents cannot do', list(agentLimits)),
    ...section(2, 'Notices', list(notices.filter(({ kind }) => kind !== 'warning').map(({ text }) => text))),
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

function storyEvidence(status: Status, { id, state }: StoryView, steps: Step[]): Block[] {
  if (steps.length === 0) return [];
  const account = steps
    .filter(isCall)
    .findLast(({ role, reply }) => role === 'implement' && reply?.outcome === 'ok');
  const failure = state === 'landed' ? undefined : steps.findLast((step) => step.rejection)?.rejection;
  const costs = usageByRole(steps)
    .filter(([, usage]) => usage.calls > 0)
    .map(([role, usage]) => `${role} ${formatCost(usage)}`);
  return section(
    3,
    `${id}: ${titleOf(status, id)}`,
    paragraph(account?.reply?.summary),
    criteriaTable(criteriaEvidence(status.stories.get(id), steps)),
    checksTable(latestChecks(steps)),
    paragraph(failure && `Last turned down: ${failure.summary}`),
    code(failure?.detail),
    paragraph(costs.length > 0 ? `Cost: ${costs.join(', ')}` : undefined),
  );
}

function findingsTable(steps: Step[]): Block[] {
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

function costTable(steps: Step[]): Block[] {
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
