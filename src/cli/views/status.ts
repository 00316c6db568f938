import type { FullStatus } from '../../client/landed/outstanding.ts';
import { formatCost, formatSpan, formatUsage, indent } from '../../client/report/format-values.ts';
import {
  cautions,
  describePause,
  nextCommands,
  progressOf,
  reasonOf,
  standingOf,
  titleOf,
  webPage,
} from '../../client/report/summaries.ts';
import type { CommandRun } from '../../client/logs/command-runs.ts';
import type { Status } from '../../client/runs/read-status.ts';
import { describePullRequestState } from '../../domain/pull-requests.ts';
import type { RunView, StoryView } from '../../domain/run-view.ts';
import { inline, oneLine, paragraphs } from '../../domain/text.ts';
import { gatesNotRun, type StoredStep } from '../../client/status.ts';
import { columns, fit, suggestionLines } from './columns.ts';
import { outstandingLines } from './outstanding.ts';

const TITLE_WIDTH = 40;
const LATEST_NOTICES = 5;
const REVIEW_PAGE = {
  command: 'tidemill ui',
  effect: 'opens the review page, with asks, diffs and evidence',
};

/** What `status` prints. `asks` holds the lines of each open ask. */
export function statusText(status: FullStatus, asks: string[][], now: number): string {
  const { view, project, services } = status;
  const page = webPage(project, services.server);
  const notices = view.notices.slice(-LATEST_NOTICES).map(({ text }) => oneLine(text, 400));
  return paragraphs(
    [headline(status, now), ...conditions(status)],
    ...asks,
    view.stories.length > 0 ? storyTable(status, view.stories, new Map(), now) : [],
    pullRequestLines(view),
    ...outstandingLines(status),
    [...new Set([...cautions(status, []), ...notices, ...gatesNotRun(status)])],
    page ? [`Web UI: ${page}`] : [],
    next(status),
  );
}

/** What a run ends with. */
export function summaryText(
  status: FullStatus,
  steps: StoredStep[],
  asks: string[][],
  now: number,
  suggests = true,
): string {
  const { view } = status;
  const unlanded = view.stories.filter(({ state }) => state !== 'landed' && state !== 'reverted');
  const describe = (story: StoryView): string => {
    const reason = reasonOf(story, view);
    const heading = `${oneLine(story.id)} ${story.state}: ${oneLine(titleOf(status, story.id), 80)}`;
    return indent(reason ? `${heading}\n${indent(oneLine(reason, 600))}` : heading);
  };
  return paragraphs(
    [headline(status, now), ...conditions(status)],
    unlanded.length > 0 ? ['Not landed:', ...unlanded.map(describe)] : [],
    pullRequestLines(view),
    [...cautions(status, steps), ...gatesNotRun(status)],
    ...asks,
    suggests ? next(status) : [],
  );
}

export function headline(status: Status, now: number): string {
  const { view, project } = status;
  const facts = [formatSpan(view, now), formatUsage(view.usage)];
  return `Run on ${project.branch}: ${standingOf(status)}, ${progressOf(view)} (${facts.join(', ')})`;
}

/** A story's state, or what it does where that is more exact. */
export function stepOf({ state, waitsFor, revising, planned }: StoryView): string {
  if (state === 'waiting' && planned) return 'planned';
  return `${revising ? 'revision: ' : ''}${waitsFor === 'diagnosis' ? 'diagnosing' : state}`;
}

export function baseCommandLine({ kind, command, isRetry }: CommandRun): string {
  return `${kind === 'set-up' ? 'Setting up' : 'Checking'} the base${isRetry ? ' again' : ''}: ${oneLine(command)}`;
}

/** What holds the run up, or cut it short. */
export function conditions({ state, view, onBase, warnings }: Status): string[] {
  const running = onBase.slice(-1).filter(({ endedAt }) => view.phase === 'opening' && endedAt === undefined);
  return [
    ...running.map(baseCommandLine),
    ...(state === 'interrupted' ? ['No worker is alive, so nothing moves. No work is lost.'] : []),
    ...(view.reason ? [view.reason] : []),
    ...view.pauses.map(describePause),
    ...warnings,
  ];
}

/** A heading line, and then one line for each story. `actions` has the last action of those at work. */
export function storyTable(
  status: Status,
  stories: StoryView[],
  actions: Map<string, string>,
  now: number,
): string[] {
  const { view } = status;
  const rows = stories.map((story) => [
    story.id,
    fit(oneLine(titleOf(status, story.id)), TITLE_WIDTH),
    story.attempts > 1 ? `${stepOf(story)} (${story.attempts})` : stepOf(story),
    story.host ? `on ${story.host}` : '',
    formatSpan(story, view.endedAt ?? now),
    formatCost(story),
    oneLine(actions.get(story.id) || (reasonOf(story, view) ?? ''), 300),
  ]);
  return columns([['STORY', 'TITLE', 'STEP', '', 'TIME', 'COST', ''], ...rows]);
}

function pullRequestLines({ pullRequests = [] }: RunView): string[] {
  const rows = pullRequests.map((each) => [
    inline(each.stories, 3),
    oneLine(describePullRequestState(each), 500),
  ]);
  return rows.length > 0 ? ['Pull requests:', ...columns(rows).map((line) => `  ${line}`)] : [];
}

function next(status: FullStatus): string[] {
  const needsPerson = status.unaccepted.length + status.view.asks.length > 0;
  const suggestions = [...nextCommands(status), ...(needsPerson ? [REVIEW_PAGE] : [])];
  return suggestions.length > 0 ? ['Next:', ...suggestionLines(suggestions)] : [];
}
