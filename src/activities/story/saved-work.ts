// A story's saved work: taking it up, moving it, handing it over and setting it aside.
import { loadBacklog } from '../../backlog/index.ts';
import type { Draft, Plan } from '../../domain/call.ts';
import type { Work } from '../../domain/change.ts';
import { depthOf } from '../../domain/parts.ts';
import type { Exhibit, Occasion, Submission } from '../../domain/protocol.ts';
import type { ApprovalGate, FiledStory, Risk } from '../../domain/story.ts';
import { bullets, clip, fenced } from '../../domain/text.ts';
import type { Handover } from '../../git/repository.ts';
import { addActions } from '../../records/actions.ts';
import type { Site } from '../../site/site.ts';
import { draftOf } from '../calls/save.ts';
import { masked, type StepContext } from '../step.ts';

/** What a story's workflow needs to know of it. */
export interface Brief {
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

interface Start extends Pick<Handover, 'beforeConflict' | 'actions' | 'said'> {
  plan?: Plan;
  work?: Draft;
  /** Whether the work can go straight to the checks. */
  ready?: boolean;
  conflicts?: Exhibit;
  failure?: Exhibit[];
}

const SHOWN_DIFF_BYTES = 400_000;

export async function openStory(
  step: StepContext,
  { id, tip, occasion }: { id: string; tip: string; occasion: Occasion },
): Promise<Brief> {
  if (occasion === 'retry') await readAgain(step, id);
  const { story, site } = await step.run.story(id);
  const start =
    occasion === 'parts-landed'
      ? await startWithNothing(site, story, tip)
      : await startOf(step, site, story, tip);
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
export async function catchUp(
  step: StepContext,
  { id, work, onto }: { id: string; work: Work; onto: string },
): Promise<{ work: Draft; conflicts?: Exhibit }> {
  const { story, site } = await step.run.story(id);
  if (work.base === onto) return { work: await draftOf(site, work) };
  const { commits, savedWork } = site.repository;
  const { tree, conflicts } = await commits.replay(work, onto);
  const earlier = (await savedWork.latest(story))?.handover ?? { ready: false, summary: '' };
  const beforeConflict = { base: work.base, commit: work.commit };
  const handover = conflicts.length > 0 ? { ...earlier, ready: false, beforeConflict } : earlier;
  const moved = await draftOf(site, await savedWork.save(story, onto, tree, handover), tree);
  if (conflicts.length === 0) return { work: moved };

  const landed = await commits.patch(work.base, onto, { paths: conflicts, maxBytes: 40_000 });
  const text = `These files are in conflict:\n\n${bullets(conflicts)}\n\nWhat landed in them meanwhile:\n\n${fenced(landed, 'diff')}`;
  return { work: moved, conflicts: await step.exhibit('conflicts', text) };
}

/** Before a story waits for a person: notes why with its work, frees its worktree, and gives the evidence to show. */
export async function handOver(
  step: StepContext,
  { id, failure }: { id: string; failure: Exhibit[] },
): Promise<Exhibit> {
  const { story, site } = await step.run.story(id);
  const { commits, savedWork } = site.repository;
  const lastFailure = await step.run.read(failure);
  const saved = await savedWork.latest(story);
  if (saved)
    await savedWork.save(story, saved.work.base, await commits.treeOf(saved.work.commit), {
      ...saved.handover,
      ready: false,
      lastFailure,
    });
  await site.worktrees.release(step.holders.workflow);
  return step.exhibit('stuck', `${lastFailure}\n\n${saved ? await describeChange(site, saved.work) : ''}`);
}

export async function exhibitWork(
  step: StepContext,
  { id, work, proof }: { id: string; work: Work; proof?: Exhibit },
): Promise<Exhibit> {
  const { site } = await step.run.story(id);
  return step.exhibit(
    'change',
    `${await step.run.read([proof])}\n\n${await describeChange(site, work)}`.trim(),
  );
}

export async function abandonWork(step: StepContext, id: string): Promise<void> {
  const { story, site } = await step.run.story(id);
  await site.repository.savedWork.abandon(story);
}

export async function releaseWorktree(step: StepContext, repository: string): Promise<void> {
  await (await step.run.site(repository)).worktrees.release(step.holders.workflow);
}

export async function listActions(
  step: StepContext,
  { id, actions }: { id: string; actions: string[] },
): Promise<{ id: string; text: string }[]> {
  const listed = await addActions(await step.run.records(), (await step.run.story(id)).story, actions);
  return listed.map((action) => ({ id: action.id, text: action.text }));
}

export async function undoStory(step: StepContext, id: string): Promise<Submission> {
  const { site } = await step.run.story(id);
  const { branch } = site.repository;
  const landed = await branch.landed((await branch.provenTip()) ?? site.baseCommit, site.baseCommit);
  const commit = landed.findLast((story) => story.id === id && !story.reverted)?.commit;
  if (!commit) throw new Error(`${id} has not landed`);
  return { story: id, work: await branch.undo(commit, site.statusFiles), reverts: commit };
}

async function startOf(step: StepContext, site: Site, story: FiledStory, tip: string): Promise<Start> {
  const saved = await site.repository.savedWork.latest(story);
  const planned =
    saved?.handover.plan ??
    (story.plan === undefined ? undefined : { summary: story.plan, paths: [], changesTests: [] });
  const plan = planned && {
    text: await step.exhibit('plan', planned.summary),
    paths: planned.paths,
    changesTests: planned.changesTests,
  };
  if (!saved) return { plan };

  const { ready, lastFailure, actions, said } = saved.handover;
  const { work, conflicts } = await catchUp(step, { id: story.id, work: saved.work, onto: tip });
  const failure = lastFailure ? [await step.exhibit('failure', lastFailure)] : undefined;
  const beforeConflict = conflicts ? saved.work : saved.handover.beforeConflict;
  return { plan, work, conflicts, ready: ready && !work.empty, failure, beforeConflict, actions, said };
}

async function startWithNothing(site: Site, story: FiledStory, tip: string): Promise<Start> {
  const { commits, savedWork } = site.repository;
  const work = await savedWork.save(story, tip, await commits.treeOf(tip), {
    ready: false,
    summary: 'Delivered in parts.',
  });
  return { work: await draftOf(site, work), ready: true };
}

/** Takes the story's text from the user's checkout as it is now, and its saved work along with it. */
async function readAgain({ run }: StepContext, id: string): Promise<void> {
  const { story: before, site } = await run.story(id);
  const { path: file, format, order } = run.rules.backlog;
  if (before.backlog !== file || run.rules.task.kind !== 'backlog') return;
  const today = (await loadBacklog({ root: run.project.root, file, format, order })).stories.find(
    (story) => story.id === id,
  );
  if (!today || today.hash === before.hash) return;

  const story = { ...today, backlog: file, repository: before.repository };
  const { commits, savedWork } = site.repository;
  const saved = await savedWork.latest(before);
  if (saved)
    await savedWork.save(story, saved.work.base, await commits.treeOf(saved.work.commit), {
      ...saved.handover,
      ready: false,
      plan: undefined,
    });
  await run.keepStories([story]);
}

async function describeChange({ repository }: Site, { base, commit }: Work): Promise<string> {
  return `The change, as commit ${commit}:\n\n${fenced(await repository.commits.patch(base, commit, { maxBytes: SHOWN_DIFF_BYTES }), 'diff')}`;
}
