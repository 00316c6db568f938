// A story's saved work: rebasing it, showing it to a person and abandoning it.
import type { WorkSnapshot } from '../../domain/agent-call.ts';
import type { Work } from '../../domain/code-change.ts';
import type { FiledStory } from '../../domain/story.ts';
import { bullets, fenced } from '../../domain/text.ts';
import type { EvidenceFile, MergeCandidate, MergeRejection } from '../../domain/workflow-messages.ts';
import { listLanded } from '../../repository/git/landed-stories.ts';
import type { WorkNotes } from '../../repository/git/saved-work.ts';
import { undo } from '../../repository/git/undo-story.ts';
import { addActions } from '../../repository/records/manual-actions.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { snapshotOf } from '../calls/save-work.ts';
import { provenTipOf } from '../landed-stories.ts';
import { rejectionOfConflict } from '../merges.ts';
import type { RunFiles } from '../run-files.ts';
import type { StepContext } from '../step.ts';

const SHOWN_DIFF_BYTES = 400_000;

/** Moves the work to a newer tip. Files in conflict get markers, and are listed for the agent that resolves them. */
export async function moveToTip(
  step: StepContext,
  { id, work, onto }: { id: string; work: Work; onto: string },
): Promise<{ work: WorkSnapshot; conflicts?: EvidenceFile }> {
  const { story, repo } = await step.run.story(id);
  if (work.base === onto) return { work: await snapshotOf(repo, work) };
  const { commits, savedWork } = repo.git;
  const { tree, conflicts } = await commits.replay(work, onto);
  const earlier = (await savedWork.latest(story))?.notes ?? { ready: false, summary: '' };
  const beforeConflict = { base: work.base, commit: work.commit };
  const notes = conflicts.length > 0 ? { ...earlier, ready: false, beforeConflict } : earlier;
  const moved = await snapshotOf(repo, await savedWork.save(story, onto, tree, notes), tree);
  if (conflicts.length === 0) return { work: moved };

  const landed = await commits.patch(work.base, onto, { paths: conflicts, maxBytes: 40_000 });
  const text = `These files are in conflict:\n\n${bullets(conflicts)}\n\nWhat landed in them meanwhile:\n\n${fenced(landed, 'diff')}`;
  return { work: moved, conflicts: await step.writeEvidence('conflicts', text) };
}

/** Before a story waits for a person: notes why with its work, frees its worktree, and gives the evidence to show. */
export async function writeStuckEvidence(
  step: StepContext,
  { id, failure }: { id: string; failure: EvidenceFile[] },
): Promise<EvidenceFile> {
  const { story, repo } = await step.run.story(id);
  const lastFailure = await step.run.read(failure);
  const saved = await repo.git.savedWork.latest(story);
  if (saved) await saveAgain(repo, story, saved.work, { ...saved.notes, lastFailure });
  await repo.worktrees.release(step.holders.workflow);
  const change = saved ? await describeChange(repo, saved.work) : '';
  return step.writeEvidence('stuck', `${lastFailure}\n\n${change}`);
}

export async function writeChangeEvidence(
  step: StepContext,
  { id, work, proof }: { id: string; work: Work; proof?: EvidenceFile },
): Promise<EvidenceFile> {
  const { repo } = await step.run.story(id);
  return step.writeEvidence(
    'change',
    `${await step.run.read([proof])}\n\n${await describeChange(repo, work)}`.trim(),
  );
}

export async function abandonWork(step: StepContext, id: string): Promise<void> {
  const { story, repo } = await step.run.story(id);
  await repo.git.savedWork.abandon(story);
}

export async function releaseWorktree(step: StepContext, repository: string): Promise<void> {
  await (await step.run.repository(repository)).worktrees.release(step.holders.workflow);
}

export async function listActions(
  step: StepContext,
  { id, actions }: { id: string; actions: string[] },
): Promise<{ id: string; text: string }[]> {
  const listed = await addActions(await step.run.records(), (await step.run.story(id)).story, actions);
  return listed.map((action) => ({ id: action.id, text: action.text }));
}

export async function undoStory(
  step: StepContext,
  id: string,
): Promise<MergeCandidate | { bounce: MergeRejection }> {
  const { repo } = await step.run.story(id);
  const tip = await provenTipOf(repo);
  const stories = await listLanded(repo.git, tip, repo.baseCommit);
  const landed = stories.findLast((story) => story.id === id && !story.reverted);
  if (!landed) throw new Error(`${id} has not landed`);
  const undone = await undo(repo.git, landed, tip, repo.statusFiles);
  if (undone.kind === 'conflict') return { bounce: rejectionOfConflict(undone.files) };
  return { story: id, work: undone.work, reverts: landed.commit };
}

/** Gives a story of the run new text. Its saved work goes along, for an agent to go on with under a new plan. */
export async function replaceText(run: RunFiles, story: FiledStory): Promise<void> {
  const before = await run.findStory(story.id);
  if (before?.hash === story.hash) return;
  if (before) {
    const repo = await run.repository(story.repository);
    const saved = await repo.git.savedWork.latest(before);
    if (saved) await saveAgain(repo, story, saved.work, { ...saved.notes, plan: undefined });
  }
  await run.saveStories([story]);
}

/** Saves the same files again with other notes, as work that an agent must go on with. */
async function saveAgain(
  repo: OpenRepository,
  story: FiledStory,
  work: Work,
  notes: WorkNotes,
): Promise<void> {
  const { commits, savedWork } = repo.git;
  await savedWork.save(story, work.base, await commits.treeOf(work.commit), { ...notes, ready: false });
}

async function describeChange({ git }: OpenRepository, { base, commit }: Work): Promise<string> {
  return `The change, as commit ${commit}:\n\n${fenced(await git.commits.patch(base, commit, { maxBytes: SHOWN_DIFF_BYTES }), 'diff')}`;
}
