import type { StoryView } from '../../domain/run-view.ts';
import type { Story } from '../../domain/story.ts';
import { clip } from '../../domain/text.ts';
import { attemptsOf, latestWork, type StoryAttempt } from '../../evidence/attempts.ts';
import { isCall, isPlanning, type StoredStep } from '../../evidence/steps.ts';
import { criteriaEvidence, latestChecks, latestTestRemarks } from '../../evidence/verdicts.ts';
import { readOnlyRecords } from '../../repository/git/records-ref.ts';
import { readPlan } from '../../repository/records/plans.ts';
import { readDiff } from '../runs/diff.ts';
import type { Status } from '../runs/read-status.ts';
import { type Block, bulletList, code, heading, paragraph, section, table } from './blocks.ts';
import { checksTable, criteriaBlocks, nameOfStep, outcomeOfStep, usageOfSteps } from './evidence.ts';
import { formatCost, formatDuration, formatSpan, shortCommit } from './format-values.ts';
import type { StoryAccount, WorkAccount } from './story-account.ts';
import { revisionBlocks } from './story-evidence.ts';
import { reasonOf, titleOf } from './summaries.ts';

const DIFF_LENGTH = 200_000;

/** One story in full: its plan, its attempts side by side and one by one, its diff and its revisions. */
export async function storyBlocks(
  status: Status,
  story: StoryView,
  account: StoryAccount,
  now: number,
): Promise<Block[]> {
  const { story: written, steps } = account;
  const attempts = attemptsOf(steps);
  const end = status.view.endedAt ?? now;
  const plan = await planOf(status, story.id, account);
  const rows = await Promise.all(attempts.map((attempt) => comparisonRow(status, attempt, end)));
  const details = await Promise.all(
    attempts.map((attempt, i) => attemptBlocks(status, written, attempt, attempts[i - 1], end)),
  );
  const revisions = await Promise.all(
    account.revisions.map(async (revision, index) =>
      section(
        `Revision ${index + 1}`,
        revisionBlocks(revision, status.view.epoch),
        await diffOf(status, revision.steps),
      ),
    ),
  );
  const state = story.revising ? `being revised (${story.state}), landed` : story.state;
  const standing = [state, account.commit && `as ${shortCommit(account.commit)}`].filter(Boolean).join(' ');
  return [
    heading(1, `${story.id}: ${titleOf(status, story.id)}`),
    ...paragraph([standing, reasonOf(story, status.view)].filter(Boolean).join(': ')),
    ...section(
      'Criteria',
      steps.length > 0 ? [] : bulletList(written?.criteria.map(({ text }) => text) ?? []),
    ),
    ...section('Plan', paragraph(plan?.summary), bulletList(plan?.paths ?? [])),
    ...section('Attempts', table(['Attempt', 'Time', 'Cost', 'Change', 'Outcome'], rows)),
    ...details.flat(),
    ...section('Diff', await diffOf(status, steps)),
    ...revisions.flat(),
  ];
}

/** The planner's, or one that was made ahead of the run, or else the backlog's own. */
export async function planOf(
  { project, stories }: Status,
  id: string,
  { story, steps }: WorkAccount,
): Promise<{ summary: string; paths: string[] } | undefined> {
  const reply = steps.filter(isCall).findLast(isPlanning)?.reply;
  if (reply) return { summary: reply.summary, paths: reply.paths };
  const filed = stories.get(id);
  const ahead = filed && (await readPlan(readOnlyRecords({ cwd: project.root }), filed));
  const summary = ahead?.summary ?? story?.plan;
  return summary === undefined ? undefined : { summary, paths: [] };
}

/** The change as its last attempt left it. */
async function diffOf(status: Status, steps: StoredStep[]): Promise<Block[]> {
  const work = latestWork(steps);
  const diff =
    work && ((await readDiff(status, work, ['--stat', '--patch'])) ?? 'Its commits have been cleaned away.');
  return code(diff && clip(diff, DIFF_LENGTH));
}

async function comparisonRow(
  status: Status,
  { name, steps, work }: StoryAttempt,
  end: number,
): Promise<string[]> {
  const time = steps.reduce((total, step) => total + (step.endedAt ?? end) - step.startedAt, 0);
  const change = work ? ((await readDiff(status, work, ['--shortstat'])) ?? '') : 'none';
  const last = steps.at(-1);
  return [
    name,
    formatDuration(time),
    formatCost(usageOfSteps(steps)),
    change,
    last ? outcomeOfStep(last) : '',
  ];
}

async function attemptBlocks(
  status: Status,
  story: Story | undefined,
  attempt: StoryAttempt,
  previous: StoryAttempt | undefined,
  end: number,
): Promise<Block[]> {
  const { name, steps, work } = attempt;
  const account = steps.filter(isCall).findLast(({ role, reply }) => role === 'implement' && reply)?.reply;
  const criteria = criteriaEvidence(story, steps);
  const rows = steps.map((step) => [
    nameOfStep(step),
    formatSpan(step, end),
    formatCost(usageOfSteps([step])),
    outcomeOfStep(step),
  ]);
  // On another base, the difference would be mostly other stories' work.
  const comparable = work && previous?.work?.base === work.base;
  const since = comparable
    ? await readDiff(status, { ...work, base: previous.work?.commit ?? work.base }, ['--stat'])
    : undefined;
  const change = since ? 'Changed since the attempt before:' : 'Nothing changed since the attempt before.';
  return section(
    `Attempt ${name}`,
    paragraph(account?.summary),
    table(['Step', 'Time', 'Cost', 'Outcome'], rows),
    paragraph(since === undefined ? undefined : change),
    code(since),
    checksTable(latestChecks(steps)),
    bulletList(latestTestRemarks(steps)),
    criteriaBlocks(criteria.some(({ met }) => met !== null) ? criteria : []),
    ...[...new Set(steps.map(({ rejection }) => rejection?.detail))].map((detail) => code(detail)),
  );
}
