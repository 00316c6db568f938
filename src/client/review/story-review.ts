import { childId } from '../../domain/child-ids.ts';
import type { CheckResult } from '../../domain/evidence.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { attemptsOf, latestWork } from '../../evidence/attempts.ts';
import { promptBytesIn } from '../../evidence/step-figures.ts';
import type { StoredStep } from '../../evidence/steps.ts';
import {
  criteriaEvidence,
  implementerReply,
  latestChecks,
  latestProof,
  latestTestRemarks,
} from '../../evidence/verdicts.ts';
import { nameOfStep, outcomeOfStep, usageOfSteps } from '../report/evidence.ts';
import { formatCost, formatDuration, formatPromptBytes, formatSpan } from '../report/format-values.ts';
import type { StoryAccount, WorkAccount } from '../report/story-account.ts';
import { planOf } from '../report/story.ts';
import { webPage } from '../report/summaries.ts';
import { readDiff, readLandedDiff } from '../runs/diff.ts';
import type { Status } from '../runs/read-status.ts';
import { artefactOf } from './artefacts.ts';
import { DIFF_FILE_FLAGS, parseDiffFiles } from './diff-files.ts';
import type {
  AttemptReview,
  CheckReview,
  CriterionReview,
  DiffFile,
  StoryReview,
  WorkReview,
} from './types.ts';

const WHOLE_FILES = '--unified=1000000';

/** One story in full, with its revisions. `inWhole` has its diffs show all lines of the files that changed. */
export async function storyReviewOf(
  status: Status,
  account: StoryAccount,
  inWhole = false,
): Promise<StoryReview> {
  const flags = [...DIFF_FILE_FLAGS, ...(inWhole ? [WHOLE_FILES] : [])];
  const { id, story, steps, revisions } = account;
  const [plan, own, ...revised] = await Promise.all([
    planOf(status, id, account),
    workReviewOf(status, account, flags, { name: 'Story' }),
    ...revisions.map(({ text: request, state, ...work }, index) => {
      const name = `Revision ${index + 1}${state === 'landed' ? '' : ` (${state})`}`;
      return workReviewOf(status, work, flags, { name, request });
    }),
  ]);
  const latest = revisions.findLast((each) => each.steps.length > 0) ?? { epoch: account.epoch, steps };
  return { id, body: story?.body ?? '', plan, works: [own, ...revised], webUi: workflowPage(status, latest) };
}

async function workReviewOf(
  status: Status,
  work: WorkAccount,
  diffFlags: string[],
  heading: Pick<WorkReview, 'name' | 'request'>,
): Promise<WorkReview> {
  const { steps, commit } = work;
  const proof = latestProof(steps);
  const attempts = attemptsOf(steps).map((attempt) => attemptReviewOf(status, attempt.steps));
  return {
    ...heading,
    commit,
    summary: attempts.findLast(({ summary }) => summary)?.summary,
    criteria: criteriaOf(status, work),
    testRemarks: latestTestRemarks(steps),
    checks: latestChecks(steps).map((check) => checkReviewOf(status, check)),
    attempts,
    cost: formatCost(usageOfSteps(steps)),
    promptSize: formatPromptBytes(promptBytesIn(steps)),
    files: await filesOf(status, work, diffFlags),
    untested: proof?.untested ?? [],
  };
}

/** The work that was judged has the line numbers of the evidence. Once it is gone, the landed commit stands in. */
async function filesOf(
  status: Status,
  { story, steps, commit }: WorkAccount,
  flags: string[],
): Promise<DiffFile[] | undefined> {
  const work = latestWork(steps);
  if (!work && !commit) return [];
  const output =
    (work && (await readDiff(status, work, flags))) ??
    (commit && (await readLandedDiff(status, story?.repository ?? HOME_REPOSITORY, commit, flags)));
  return output === undefined ? undefined : parseDiffFiles(output);
}

function criteriaOf(status: Status, { story, steps }: WorkAccount): CriterionReview[] {
  const checks = latestChecks(steps);
  return criteriaEvidence(story, steps).map(({ criterion: text, met, shown, evidence, probes }, index) => {
    const own = checks.filter(({ command }) => command === story?.criteria[index]?.check);
    const runs = [
      ...own.map((check) => checkReviewOf(status, check)),
      ...probes.map(({ withChange, onBase }) => ({
        ...checkReviewOf(status, withChange),
        onBase: onBase?.verdict,
      })),
    ];
    return { text, met, shown, evidence, runs };
  });
}

function checkReviewOf({ project }: Status, check: CheckResult): CheckReview {
  const { command, purpose, verdict, output, cached, durationMs, artefacts } = check;
  const time = cached ? 'cached' : formatDuration(durationMs);
  return {
    command,
    purpose,
    verdict,
    output,
    time,
    artefacts: artefacts.map((file) => artefactOf(project, file)),
  };
}

function attemptReviewOf({ view }: Status, steps: StoredStep[]): AttemptReview {
  return {
    summary: implementerReply(steps)?.summary,
    steps: steps.map((step) => ({
      name: nameOfStep(step),
      time: formatSpan(step, view.endedAt ?? Date.now()),
      cost: formatCost(usageOfSteps([step])),
      outcome: outcomeOfStep(step),
    })),
    rejection: steps.findLast(({ rejection }) => rejection)?.rejection,
  };
}

/** A step's folder lies in one that is named after its workflow. */
function workflowPage(
  { project, services }: Status,
  { epoch, steps }: Pick<WorkAccount, 'epoch' | 'steps'>,
): string | undefined {
  const owner = steps
    .findLast(({ story }) => story !== undefined)
    ?.folder.split('/')
    .at(-2);
  if (!epoch || !owner) return undefined;
  return webPage({ ...project, workflowId: childId(project.workflowId, epoch, owner) }, services.server);
}
