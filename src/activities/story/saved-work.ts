// A story's saved work: resuming it, rebasing it, showing it to a person and abandoning it.
import { loadBacklog } from '../../backlog/index.ts';
import type { Plan, WorkSnapshot } from '../../domain/agent-call.ts';
import type { Work } from '../../domain/code-change.ts';
import { depthOf } from '../../domain/split-stories.ts';
import type { ApprovalGate, FiledStory, Risk } from '../../domain/story.ts';
import { bullets, clip, fenced } from '../../domain/text.ts';
import type {
  EvidenceFile,
  MergeCandidate,
  MergeRejection,
  StartReason,
} from '../../domain/workflow-messages.ts';
import { listLanded } from '../../repository/git/landed-stories.ts';
import type { WorkNotes } from '../../repository/git/saved-work.ts';
import { undo } from '../../repository/git/undo-story.ts';
import { addActions } from '../../repository/records/manual-actions.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { snapshotOf } from '../calls/save-work.ts';
import { provenTipOf } from '../landed-stories.ts';
import { rejectionOfConflict } from '../merges.ts';
import { masked, RepositoryStep, type StepContext } from '../step.ts';

/** What a story's workflow needs to know of it. */
export interface StoryInfo {
  risk: Risk;
  approve: ApprovalGate[];
  paths: string[];
  questions: string[];
  /** How many splits it has come from. */
  depth: number;
  /** Whether it may be split if it gets stuck. */
  divisible: boolean;
  start: Start;
}

interface Start extends Pick<WorkNotes, 'beforeConflict' | 'actions' | 'said'> {
  plan?: Plan;
  work?: WorkSnapshot;
  /** Whether the work can go straight to the checks. */
  ready?: boolean;
  conflicts?: EvidenceFile;
  failure?: EvidenceFile[];
}

const SHOWN_DIFF_BYTES = 400_000;

export async function openStory(
  step: StepContext,
  { id, tip, occasion }: { id: string; tip: string; occasion: StartReason },
): Promise<StoryInfo> {
  if (occasion === 'retry') await readAgain(step, id);
  const { story, repo } = await step.run.story(id);
  const start =
    occasion === 'parts-landed'
      ? await startWithNothing(repo, story, tip)
      : await startOf(step.in(repo), story, tip);
  // Whoever left saved work had these answered first.
  const questions = start.work ? [] : story.questions.map((question) => clip(masked(question), 1500));
  return {
    risk: story.risk,
    approve: story.approve,
    paths: story.paths,
    questions,
    depth: depthOf(story),
    // Once its parts had landed, `Reproduce` could no longer fail without the change.
    divisible: occasion !== 'parts-landed' && story.reproduce.length === 0,
    start,
  };
}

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

async function startOf(step: RepositoryStep, story: FiledStory, tip: string): Promise<Start> {
  const saved = await step.repo.git.savedWork.latest(story);
  const planned =
    saved?.notes.plan ??
    (story.plan === undefined ? undefined : { summary: story.plan, paths: [], changesTests: [] });
  const plan = planned && {
    text: await step.writeEvidence('plan', planned.summary),
    paths: planned.paths,
    changesTests: planned.changesTests,
  };
  if (!saved) return { plan };

  const { ready, lastFailure, actions, said } = saved.notes;
  const { work, conflicts } = await moveToTip(step, { id: story.id, work: saved.work, onto: tip });
  const failure = lastFailure ? [await step.writeEvidence('failure', lastFailure)] : undefined;
  const beforeConflict = conflicts ? saved.work : saved.notes.beforeConflict;
  return { plan, work, conflicts, ready: ready && !work.empty, failure, beforeConflict, actions, said };
}

async function startWithNothing(repo: OpenRepository, story: FiledStory, tip: string): Promise<Start> {
  const { commits, savedWork } = repo.git;
  const work = await savedWork.save(story, tip, await commits.treeOf(tip), {
    ready: false,
    summary: 'Delivered in parts.',
  });
  return { work: await snapshotOf(repo, work), ready: true };
}

/** Takes the story's text from the user's checkout as it is now, and its saved work along with it. */
async function readAgain({ run }: StepContext, id: string): Promise<void> {
  const { story: before, repo } = await run.story(id);
  const { path: file, format, order } = run.rules.backlog;
  if (before.backlog !== file || run.rules.task.kind !== 'backlog') return;
  const { stories } = await loadBacklog({ root: (await run.repository()).root, file, format, order });
  const today = stories.find((story) => story.id === id);
  if (!today || today.hash === before.hash) return;

  const story = { ...today, backlog: file, repository: before.repository };
  const saved = await repo.git.savedWork.latest(before);
  if (saved) await saveAgain(repo, story, saved.work, { ...saved.notes, plan: undefined });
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
