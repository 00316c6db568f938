// Plans that are made ahead of their stories' turn, and whether one still holds when the turn comes.
import { backlogTaskOf } from '../../domain/rules.ts';
import type { Plan, PlanApproval } from '../../domain/agent-call.ts';
import { pathMatcher } from '../../domain/path-patterns.ts';
import type { FiledStory } from '../../domain/story.ts';
import { clip } from '../../domain/text.ts';
import type { StoryCommit } from '../../domain/workflow-messages.ts';
import { marksIn } from '../../repository/git/commit-message.ts';
import { log, type LoggedCommit, lookUp } from '../../repository/git/log.ts';
import { type KeptPlan, readPlan, writePlan } from '../../repository/records/plans.ts';
import { digest } from '../../system/files.ts';
import type { RunFiles } from '../run-files.ts';
import type { StepContext } from '../step.ts';
import { describeCriteria, documentsOf } from '../story-markdown.ts';

const MOST_AWAITED = 12;
const AWAITED_CHARACTERS = 6000;

export async function keepPlan(
  { run }: StepContext,
  { id, tip, plan, passed }: { id: string; tip: string; plan: Plan; passed: PlanApproval[] },
): Promise<void> {
  const { story } = await run.story(id);
  const { text, changesTests } = plan;
  const paths = plan.paths.length > 0 ? plan.paths : story.paths;
  const kept = {
    summary: await run.read([text]),
    paths,
    changesTests,
    tip,
    passed,
    inputs: inputsOf(run, story),
  };
  await writePlan(await run.records(), story, kept);
}

/** The story's kept plan, unless its files have changed other than as the plans of other stories said they would. */
export async function planThatHolds(
  run: RunFiles,
  story: FiledStory,
  tip: string,
): Promise<KeptPlan | undefined> {
  const plan = await readPlan(await run.records(), story);
  if (plan?.inputs !== inputsOf(run, story)) return undefined;
  if (plan.tip === tip) return plan;

  const { git, statusFiles } = await run.repository(story.repository);
  if ((await lookUp(git.clone.inClone, [plan.tip])).length === 0) return undefined;
  const changed = (await git.commits.changedPaths(plan.tip, tip))
    .filter(pathMatcher(plan.paths))
    .filter((file) => !statusFiles.includes(file));
  if (changed.length === 0) return plan;

  const explained = new Set<string>();
  for (const commit of await log(git.clone.inClone, [tip, `^${plan.tip}`], ['--no-merges'])) {
    const [parent = commit.id] = commit.parents;
    const files = (await git.commits.changedPaths(parent, commit.id)).filter((file) =>
      changed.includes(file),
    );
    if (files.length > 0 && !files.every(pathMatcher(await plannedPathsOf(run, commit)))) return undefined;
    for (const file of files) explained.add(file);
  }
  // A file also changes when a commit is dropped.
  return changed.every((file) => explained.has(file)) ? plan : undefined;
}

/** For a planner: the stories that are to land before this one, each with its plan if it has one yet. */
export async function describeAwaited(
  run: RunFiles,
  story: FiledStory,
  landed: StoryCommit[],
): Promise<string> {
  if (!backlogTaskOf(run.rules)?.plan) return '';
  const records = await run.records();
  const ids = story.dependsOn.filter((id) => !landed.some((other) => other.id === id)).slice(-MOST_AWAITED);
  const texts = ids.map(async (id) => {
    const other = await run.findStory(id);
    if (other?.status.state !== 'open') return [];
    const plan = await readPlan(records, other);
    const parts = [other.body, describeCriteria(other), plan && `Its plan:\n\n${plan.summary}`];
    return `### ${id}: ${other.title}\n\n${clip(parts.filter(Boolean).join('\n\n'), AWAITED_CHARACTERS)}`;
  });
  return (await Promise.all(texts)).flat().join('\n\n');
}

async function plannedPathsOf(run: RunFiles, { message }: LoggedCommit): Promise<string[]> {
  const records = await run.records();
  const landed = marksIn(message).filter(({ done }) => done);
  const plans = await Promise.all(landed.map((story) => readPlan(records, story)));
  return plans.flatMap((plan) => plan?.paths ?? []);
}

/** The body is not in the story's hash alone: after a revert, it also has the person's reason. */
function inputsOf(run: RunFiles, { body, context }: FiledStory): string {
  return digest(JSON.stringify([body, documentsOf(run, context), run.rules.backlog.preamble]));
}
