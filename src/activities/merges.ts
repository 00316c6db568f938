import { noteIssueLanded, noteIssueReverted } from '../backlog/tracker/issue-records.ts';
import type { CheckResult, Rejection } from '../domain/evidence.ts';
import type { FiledStory } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import type { Landing, MergeCandidate, MergeRejection } from '../domain/workflow-messages.ts';
import { checkChange } from '../gates/blame.ts';
import { checksFor, rejectionOfFailure } from '../gates/index.ts';
import { describeUse } from '../repository/git/branch-in-use.ts';
import { advanceBranch } from '../repository/git/move-branch.ts';
import { stack } from '../repository/git/stack-stories.ts';
import type { Candidate } from '../repository/git/types.ts';
import { closeEntries, closerOf, reopenEntries } from '../repository/records/ledger.ts';
import { mergedStories } from '../repository/story-files.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';
import { runAfterHooks } from './hooks.ts';
import { noteLanding, noteRevert } from './remarks.ts';
import { checksPassedBefore } from './run/prove-base.ts';
import { masked, RepositoryStep, type StepContext } from './step.ts';

const MOST_CONFLICTS = 50;

export interface BatchResult {
  /** What would land. Absent if nothing could be stacked. */
  landing?: Landing;
  /** Set if that must not land. */
  red?: MergeRejection;
  conflicts: { story: string; bounce: MergeRejection }[];
}

export type BranchMove = { kind: 'moved'; warnings: string[] } | { kind: 'checked-out'; text: string };

interface Batch {
  repository: string;
  tip: string;
  submissions: MergeCandidate[];
}

/** Stacks the batch on the tip, and runs the checks on the very commit that would become the new tip. */
export async function proveBatch(
  context: StepContext,
  { repository, tip, submissions }: Batch,
): Promise<BatchResult> {
  const repo = await context.run.repository(repository);
  const step = context.in(repo);
  const candidates = await Promise.all(submissions.map((candidate) => candidateOf(step, candidate)));
  const { tracker, pullRequests } = step.run.rules.settings;
  const guardsIssues = (tracker ?? pullRequests) !== undefined;
  const stacking = { commitMessage: repo.settings.commitMessage, tick: repo.tick, sign: true, guardsIssues };
  const results = await step.oncePerTry('stacked', () => stack(repo.git, tip, candidates, stacking));

  const stacked: (Candidate & { commit: string })[] = [];
  const conflicts: BatchResult['conflicts'] = [];
  for (const [index, candidate] of candidates.entries()) {
    const result = results[index];
    if (result?.kind === 'stacked') stacked.push({ ...candidate, commit: result.commit });
    // A conflict with a story that may yet fail is none: that candidate waits for the next batch.
    else if (result && stacked.length === 0)
      conflicts.push({ story: candidate.story.id, bounce: rejectionOfConflict(result.files) });
  }
  const commit = stacked.at(-1)?.commit;
  if (commit === undefined) return { conflicts };

  const stories = stacked.filter(({ reverts }) => !reverts).map(({ story }) => story);
  const { checks, rejection } = await checkStack(step, tip, commit, stories);
  const batch = stacked.map(({ story }) => story.id);
  await step.recordProof({ of: 'merge', base: tip, commit, batch, checks, rejection });
  const landing = { tip: commit, stories: stacked.map(({ story, commit }) => ({ id: story.id, commit })) };
  if (!rejection) return { landing, conflicts };
  const detail = `Your change passed its checks alone, but not together with what other stories have landed. Their work is in your worktree now: keep it, and adapt yours.\n\n${rejection.detail}`;
  const summary = oneLine(masked(`${rejection.summary} together with what has landed`));
  return { landing, conflicts, red: { summary, evidence: await step.writeEvidence('rejection', detail) } };
}

export async function moveBranch(
  context: StepContext,
  { repository, from, landing }: { repository: string; from: string; landing: Landing },
): Promise<BranchMove> {
  const repo = await context.run.repository(repository);
  const step = context.in(repo);
  const stories = await step.run.stories(landing.stories.map(({ id }) => id));
  const move = await advanceBranch(repo.git, from, landing.tip, stories);
  if (move.kind === 'checked-out') {
    const { state, remedy } = describeUse(move);
    return { kind: 'checked-out', text: `${repo.branch} is ${state}, so nothing can land on it. ${remedy}` };
  }
  const warnings = move.setAside ? [describeSetAside(repo, move.setAside)] : [];
  const records = await step.run.records();
  if (step.run.rules.task.kind === 'revert') {
    for (const story of stories) {
      await reopenEntries(records, story);
      await noteRevert(step.run, story);
      await noteIssueReverted(step.run.project.home, story);
    }
    return { kind: 'moved', warnings };
  }

  for (const story of stories) {
    await closeEntries(records, story.closes, closerOf(story));
    if (!story.revision) await noteIssueLanded(step.run.project.home, story);
  }
  const place = { commit: landing.tip, base: from, lane: 'merge' } as const;
  for (const [index, story] of stories.entries()) {
    const { id, title } = story;
    const commit = landing.stories[index]?.commit ?? landing.tip;
    await noteLanding(step, story, commit);
    const event = { event: 'after-land', story: id, title, commit, tip: landing.tip } as const;
    warnings.push(...(await runAfterHooks(step, event, place)));
  }
  return { kind: 'moved', warnings };
}

export function describeSetAside({ branch }: OpenRepository, ref: string): string {
  return `Something other than Tidemill moved ${branch}. What it put there is not trusted, and is set aside on ${ref}.`;
}

export function rejectionOfConflict(files: string[]): MergeRejection {
  const summary = oneLine(`it conflicts with what has landed in ${files.join(', ')}`);
  return { summary, conflicts: files.slice(0, MOST_CONFLICTS) };
}

async function candidateOf(
  { run, repo }: RepositoryStep,
  { story: id, work, reverts }: MergeCandidate,
): Promise<Candidate> {
  const { story } = await run.story(id);
  const { task } = run.rules;
  if (task.kind === 'revert') return { story, work, reverts, summary: task.text ?? '' };
  const { summary = '', subject, plan } = (await repo.git.savedWork.latest(story))?.notes ?? {};
  if (!story.revision) await mergedStories.write(run.project, story, { story, plan: plan?.summary });
  return { story, work, reverts, summary, subject };
}

async function checkStack(
  step: RepositoryStep,
  base: string,
  commit: string,
  stories: FiledStory[],
): Promise<{ checks: CheckResult[]; rejection?: Rejection }> {
  const { git, settings } = step.repo;
  const checks = checksFor(settings, await git.commits.changedPaths(base, commit), stories);
  const runner = step.runner('merge', base, checksPassedBefore(step, stories));
  const { results, failure } = await checkChange(runner, 'checks', commit, checks);
  return { checks: results, rejection: failure && rejectionOfFailure(failure) };
}
