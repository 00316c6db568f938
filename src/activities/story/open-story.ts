// Taking a story up: from its saved work, its kept plan or what it has landed.
import type { Plan, WorkSnapshot } from '../../domain/agent-call.ts';
import { depthOf } from '../../domain/split-stories.ts';
import { type ApprovalGate, type FiledStory, isTracked, type Risk } from '../../domain/story.ts';
import { clip, oneLine } from '../../domain/text.ts';
import type { EvidenceFile, StoryInput } from '../../domain/workflow-messages.ts';
import { ServiceUnavailable } from '../../forges/types.ts';
import type { WorkNotes } from '../../repository/git/saved-work.ts';
import type { KeptPlan } from '../../repository/records/plans.ts';
import { remarksOn } from '../../repository/records/remarks.ts';
import { takeovers } from '../../repository/story-files.ts';
import { sourceOfRun } from '../../settings/rules/backlog-source.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { snapshotOf } from '../calls/save-work.ts';
import { masked, type RepositoryStep, type StepContext } from '../step.ts';
import { planThatHolds } from './plans.ts';
import { openRevision, type RevisionStart } from './revisions.ts';
import { moveToTip, replaceText } from './saved-work.ts';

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
  /** Set while a person holds it: what to tell people. */
  takenOver?: string;
  start: Start;
}

interface Start extends Pick<WorkNotes, 'beforeConflict' | 'actions' | 'said'>, RevisionStart {
  work?: WorkSnapshot;
  /** Whether the work can go straight to the checks. */
  ready?: boolean;
  conflicts?: EvidenceFile;
  failure?: EvidenceFile[];
}

type StoryOpening = Pick<StoryInput, 'tip' | 'occasion' | 'revision'> & { id: string };

export async function openStory(
  step: StepContext,
  { id, tip, occasion, revision }: StoryOpening,
): Promise<StoryInfo> {
  const { run } = step;
  const revising =
    revision === undefined ? await takeUpText(step, id, occasion) : await openRevision(step, id, revision);
  const { story, repo } = await run.story(id);
  const held = await takeovers.read(run.project, id);
  const saved = held
    ? {}
    : occasion === 'parts-landed'
      ? await startWithNothing(repo, story, tip)
      : await startOf(step.in(repo), story, tip);
  const remarks = await remarksOn(await run.records(), story);
  const said = [...new Set([...(saved.said ?? []), ...(remarks?.said ?? [])])];
  // Whoever left work had these answered first.
  const questions =
    saved.work || revision ? [] : story.questions.map((question) => clip(masked(question), 1500));
  return {
    risk: story.risk,
    approve: story.approve,
    paths: story.paths,
    questions: questions.filter((question) => !said.some((text) => text.includes(oneLine(question, 400)))),
    depth: depthOf(story),
    // Once its parts had landed, `Reproduce` could no longer fail without the change.
    divisible: occasion !== 'parts-landed' && !revision && story.reproduce.length === 0,
    takenOver:
      held &&
      `A person has taken ${id} over. \`tidemill takeover ${id}\` shows its folder, and \`tidemill handback ${id}\` sends that work on.`,
    start: { ...saved, ...revising, plan: saved.plan ?? revising?.plan, said },
  };
}

/** A `retry` takes the story's text as it is now. If a tracker is down, the pinned text serves. */
async function takeUpText(
  { run }: StepContext,
  id: string,
  occasion: StoryOpening['occasion'],
): Promise<undefined> {
  const { story: known } = await run.story(id);
  // It was revised, and a new base has since left it out.
  if (known.unrevised) await run.saveStories([known.unrevised]);
  const { path: file } = run.rules.backlog;
  if (occasion !== 'retry' || known.backlog !== file || run.rules.task.kind !== 'backlog') return;
  const backlog = await sourceOfRun(run.project, run.rules)
    .read()
    .catch((error: unknown) => {
      if (!(error instanceof ServiceUnavailable)) throw error;
    });
  const today = backlog?.stories.find((story) => story.id === id);
  // Such an issue may have no text that is trusted.
  if (isTracked(run.rules.backlog) && today?.status.state === 'excluded' && !today.status.runsIfNamed) return;
  if (today) await replaceText(run, { ...today, backlog: file, repository: known.repository });
}

async function startOf(step: RepositoryStep, story: FiledStory, tip: string): Promise<Start> {
  const saved = await step.repo.git.savedWork.latest(story);
  const plan = await planOf(step, story, tip, saved?.notes.plan);
  if (!saved) return { plan };

  const { ready, lastFailure, actions, said } = saved.notes;
  const { work, conflicts } = await moveToTip(step, { id: story.id, work: saved.work, onto: tip });
  const failure = lastFailure ? [await step.writeEvidence('failure', lastFailure)] : undefined;
  const beforeConflict = conflicts ? saved.work : saved.notes.beforeConflict;
  return { plan, work, conflicts, ready: ready && !work.empty, failure, beforeConflict, actions, said };
}

/** The plan that its work followed, or else one that was made ahead, or else the backlog's own. */
async function planOf(
  step: StepContext,
  story: FiledStory,
  tip: string,
  followed: WorkNotes['plan'],
): Promise<Plan | undefined> {
  if (story.revision && !followed) return undefined;
  const own = story.plan === undefined ? undefined : { summary: story.plan, paths: [], changesTests: [] };
  const plan: (WorkNotes['plan'] & Partial<KeptPlan>) | undefined =
    followed ?? (await planThatHolds(step.run, story, tip)) ?? own;
  if (!plan) return undefined;
  const { summary, paths, changesTests, passed } = plan;
  return { text: await step.writeEvidence('plan', summary), paths, changesTests, passed };
}

async function startWithNothing(repo: OpenRepository, story: FiledStory, tip: string): Promise<Start> {
  const { commits, savedWork } = repo.git;
  const work = await savedWork.save(story, tip, await commits.treeOf(tip), {
    ready: false,
    summary: 'Delivered in parts.',
  });
  return { work: await snapshotOf(repo, work), ready: true };
}
