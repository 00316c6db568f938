import { type CheckResult, passed, type Rejection } from '../domain/evidence.ts';
import type { Bounce, Landing, Submission } from '../domain/protocol.ts';
import type { FiledStory } from '../domain/story.ts';
import { fenced, oneLine } from '../domain/text.ts';
import { checksFor, rejectionOf, ruleOutMissingProgram } from '../gates/index.ts';
import type { Candidate } from '../git/repository.ts';
import { closeEntries, closerOf, reopenEntries } from '../records/ledger.ts';
import type { Site } from '../site/site.ts';
import { setupInputsChanged } from '../worktrees/index.ts';
import { SetupFailure } from '../worktrees/worktree.ts';
import { tellHooks } from './hooks.ts';
import { masked, type StepContext } from './step.ts';

const MOST_CONFLICTS = 50;

export interface Trial {
  /** What would land. Absent if nothing could be stacked. */
  landing?: Landing;
  /** Set if that must not land. */
  red?: Bounce;
  conflicts: { story: string; bounce: Bounce }[];
}

export type BranchMove = { kind: 'moved'; warnings: string[] } | { kind: 'checked-out'; text: string };

interface Batch {
  repository: string;
  tip: string;
  submissions: Submission[];
}

/** Stacks the batch on the tip, and runs the checks on the very commit that would become the new tip. */
export async function proveBatch(step: StepContext, { repository, tip, submissions }: Batch): Promise<Trial> {
  const site = await step.run.site(repository);
  const candidates = await Promise.all(submissions.map((submission) => candidateOf(step, site, submission)));
  const results = await step.once('stacked', () =>
    site.repository.branch.stack(tip, candidates, { sign: true }),
  );

  const stacked: (Candidate & { commit: string })[] = [];
  const conflicts: Trial['conflicts'] = [];
  for (const [index, candidate] of candidates.entries()) {
    const result = results[index];
    if (result?.kind === 'stacked') stacked.push({ ...candidate, commit: result.commit });
    // A conflict with a story that may yet fail is none: that candidate waits for the next batch.
    else if (result && stacked.length === 0) {
      const summary = oneLine(`it conflicts with what has landed in ${result.files.join(', ')}`);
      const bounce = { summary, conflicts: result.files.slice(0, MOST_CONFLICTS) };
      conflicts.push({ story: candidate.story.id, bounce });
    }
  }
  const commit = stacked.at(-1)?.commit;
  if (commit === undefined) return { conflicts };

  const stories = stacked.filter(({ reverts }) => !reverts).map(({ story }) => story);
  const { checks, rejection } = await checkStack(step, site, tip, commit, stories);
  await step.recordProof({
    of: 'merge',
    repository,
    base: tip,
    commit,
    batch: stacked.map(({ story }) => story.id),
    checks,
    rejection,
  });
  const landing = { tip: commit, stories: stacked.map(({ story, commit }) => ({ id: story.id, commit })) };
  if (!rejection) return { landing, conflicts };
  const detail = `Your change passed its checks alone, but not together with what other stories have landed. Their work is in your worktree now: keep it, and adapt yours.\n\n${rejection.detail}`;
  const summary = oneLine(masked(`${rejection.summary} together with what has landed`));
  return { landing, conflicts, red: { summary, evidence: await step.exhibit('rejection', detail) } };
}

export async function moveBranch(
  step: StepContext,
  { repository, from, landing }: { repository: string; from: string; landing: Landing },
): Promise<BranchMove> {
  const site = await step.run.site(repository);
  const stories = await Promise.all(landing.stories.map(async ({ id }) => (await step.run.story(id)).story));
  const move = await site.repository.branch.advance(from, landing.tip, stories);
  if (move.kind === 'checked-out') {
    return {
      kind: 'checked-out',
      text: `${site.branch} is checked out in ${move.worktree}, so nothing can land on it. Switch to another branch there.`,
    };
  }
  const warnings = move.setAside ? [describeSetAside(site, move.setAside)] : [];
  const records = await step.run.records();
  if (step.run.rules.task.kind === 'revert') {
    for (const story of stories) await reopenEntries(records, story);
    return { kind: 'moved', warnings };
  }

  for (const story of stories) await closeEntries(records, story.closes, closerOf(story));
  const place = { commit: landing.tip, base: from, lane: 'merge' } as const;
  for (const [index, { id, title }] of stories.entries()) {
    const commit = landing.stories[index]?.commit;
    const event = { event: 'after-land', story: id, title, commit, tip: landing.tip } as const;
    warnings.push(...(await tellHooks(step, site, event, place)));
  }
  return { kind: 'moved', warnings };
}

export function describeSetAside({ branch }: Site, ref: string): string {
  return `Something other than Tidemill moved ${branch}. What it put there is not trusted, and is set aside on ${ref}.`;
}

async function candidateOf(
  { run }: StepContext,
  site: Site,
  { story: id, work, reverts }: Submission,
): Promise<Candidate> {
  const { story } = await run.story(id);
  const { task } = run.rules;
  const summary =
    task.kind === 'revert' ? task.text : (await site.repository.savedWork.latest(story))?.handover.summary;
  return { story, work, reverts, summary: summary ?? '' };
}

async function checkStack(
  step: StepContext,
  site: Site,
  base: string,
  commit: string,
  stories: FiledStory[],
): Promise<{ checks: CheckResult[]; rejection?: Rejection }> {
  const changed = await site.repository.commits.changedPaths(base, commit);
  try {
    const checks = await step.check(site, 'checks', {
      lane: 'merge',
      commit,
      base,
      checks: checksFor(site.settings, changed, stories),
    });
    const red = checks.find((check) => !passed(check));
    if (!red) return { checks };
    await ruleOutMissingProgram(red, site.settings, (same) =>
      step.check(site, 'without', { lane: 'merge', commit: base, base, checks: same }),
    );
    return { checks, rejection: rejectionOf(red) };
  } catch (error) {
    if (!(error instanceof SetupFailure) || !setupInputsChanged(site.settings, changed)) throw error;
    const summary = `\`${oneLine(error.command, 120)}\` (set-up) failed`;
    return {
      checks: [],
      rejection: { kind: 'setup', summary, detail: `${summary}:\n\n${fenced(error.output)}` },
    };
  }
}
