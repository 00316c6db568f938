import { formatBudget } from './format-values.ts';
import { describeSandbox, summariseSandbox } from './sandbox.ts';
import { webPage } from './summaries.ts';
import type { AgentLogin, RunRequest, RunStart } from '../run.ts';
import type { Status } from '../runs/read-status.ts';
import { backlogTaskOf, isNarrowed, type Rules } from '../../domain/rules.ts';
import { count, oneLine } from '../../domain/text.ts';
import { amendmentText } from './signal-results.ts';
import { unappliedFlags } from './unapplied-flags.ts';

const WHO_PAYS = {
  subscription: 'runs on your subscription, and counts against its limits',
  'api-key': 'is billed to your API key',
  gateway: 'is billed through your gateway',
  none: 'is not logged in; the run will wait for you to log in',
  unknown: 'does not say whether a subscription or an API key pays',
};

/** What a command says before it shows the run that it has started or joined. */
export function announcement(start: RunStart, request: RunRequest | undefined): string[] {
  const { project, server } = start.run.link;
  const page = webPage(project, server);
  return [
    ...(start.kind === 'started' ? startedLines(start) : joinedLines(start, request)),
    page ? `Web UI: ${page}` : `Workflow ${project.workflowId} on ${server.address}`,
  ];
}

/** Only a run that has opened knows which of the backlog's open stories have landed before. */
export function countLines({ view, stories, rules }: Status): string[] {
  if (rules?.task.kind !== 'backlog' || view.phase === 'refused') return [];
  const earlier = view.stories.filter(
    ({ id, state, selected }) => !selected && state === 'landed' && stories.get(id)?.status.state === 'open',
  );
  const left = count(view.stories.filter(({ selected }) => selected).length, 'story', 'stories');
  return [
    earlier.length > 0 ? `${left} to do; ${earlier.length} landed in an earlier run.` : `${left} to do.`,
  ];
}

export function loginLine({ agent, login }: AgentLogin): string {
  return `${agent} ${WHO_PAYS[login]}.`;
}

function startedLines({ run, rules, agents }: Extract<RunStart, { kind: 'started' }>): string[] {
  const { budget, concurrency } = rules.settings;
  const perStory = Object.values<number | undefined>({ ...budget.story }).some(
    (limit) => limit !== undefined,
  );
  const isDaily = backlogTaskOf(rules)?.watch && formatBudget(budget) !== formatBudget({});
  const ceilings =
    formatBudget(budget) +
    (isDaily ? ' for each 24 hours' : '') +
    (perStory ? `; for each story ${formatBudget(budget.story)}` : '');
  return [
    `${workOf(rules)}, onto ${run.link.project.branch}.`,
    `Agents: ${agents.join(', ')} (${concurrency} at once). Budget: ${ceilings}.`,
    ...(rules.settings.sandbox ? [`Sandbox: ${describeSandbox(summariseSandbox(rules))}.`] : []),
  ];
}

function joinedLines(
  { status, amended }: Extract<RunStart, { kind: 'joined' }>,
  request: RunRequest | undefined,
): string[] {
  if (!status) return [];
  const { project, rules, view } = status;
  const lines = [`Attaching to the live run on ${project.branch}.`];
  if (rules) lines.push(`${workOf(rules)}.`);
  if (amended)
    lines.push(
      amendmentText(amended, (amended.kind === 'taken' && amended.text) || 'It has no new stories to take.'),
    );
  const flags = rules && request ? unappliedFlags(request, rules, project.root) : [];
  const unapplied = flags.filter((flag) => !amended || flag !== '--story');
  if (unapplied.length > 0) {
    lines.push(
      `Warning: the live run keeps its rules, so this does not apply: ${unapplied.join(', ')}.`,
      '  `tidemill run --restart` with the same flags starts a run that has them.',
    );
  }
  const asksForAll = request?.task.kind === 'backlog' && !isNarrowed(request.task.selection);
  if (asksForAll && rules?.task.kind === 'backlog' && isNarrowed(rules.task.selection))
    lines.push('It was started for only some stories. `tidemill run --story ID` gives it more.');
  if (view.phase === 'paused') lines.push('It is paused. `tidemill resume` lets it go on.');
  return lines;
}

function workOf({ task, backlog }: Rules): string {
  switch (task.kind) {
    case 'backlog':
      return `${task.plan === 'only' ? 'Planning' : task.watch ? 'Running and watching' : 'Running'} ${backlog.path}`;
    case 'goal':
      return `Making stories for the goal "${oneLine(task.goal, 80)}"`;
    case 'sweep':
      return 'Making stories from the deferred findings';
    case 'revert':
      return `Reverting ${oneLine(task.story)}`;
    case 'revise':
      return `Revising ${oneLine(task.story)}`;
  }
}
