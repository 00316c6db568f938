import { Refusal } from '../../domain/refusal.ts';
import { backlogTaskOf, type Rules, type Task } from '../../domain/rules.ts';
import type { FiledStory, Story } from '../../domain/story.ts';
import { trailerKey } from '../../repository/git/commit-message.ts';
import { listLanded } from '../../repository/git/landed-stories.ts';
import { readProvenTip } from '../../repository/git/move-branch.ts';
import { type OpenRepository, openUnderRules } from '../../settings/rules/open-repository.ts';
import { type PinOptions, pinRules } from '../../settings/rules/pin.ts';
import { rememberProject } from '../../system/projects.ts';
import { shellWord } from '../report/format-values.ts';
import { findProject } from './find-project.ts';
import { findRun, type LiveRun } from './find-run.ts';
import { backlogOfLastRun } from './past-runs.ts';
import { readStatus, type Status } from './read-status.ts';

export interface UnlandedStory {
  story: FiledStory;
  repo: OpenRepository;
  /** The live run, if the story is one of its own. */
  live?: LiveRun;
  /** Whether that run only plans. */
  isPlanning: boolean;
  /** Starts a run that takes the story up. */
  request: PinOptions;
}

/** As the live run has it, or else as the next run would. Refuses one that has landed. */
export async function findUnlandedStory(dir: string, id: string): Promise<UnlandedStory> {
  const project = await findProject(dir);
  const last = await findRun(project);
  const status = last && (await readStatus(project, last));
  const request = { dir, ...(await backlogOfLastRun(project, last)), task: taskThatRuns(id, status) };
  const known = status?.stories.get(id);
  const row = status?.view.stories.find((story) => story.id === id);
  const isLive = last?.live === true && known !== undefined && row?.state !== 'excluded';

  const pinned = isLive && status?.rules ? { project, rules: status.rules } : await pinRules(request);
  const story = filed(
    pinned.rules,
    isLive || wasMadeBy(status, id) ? known : pinned.rules.backlog.stories.find((each) => each.id === id),
    id,
  );
  // No run may have started here yet.
  const repo = await openUnderRules(await rememberProject(pinned.project), pinned.rules, story.repository);
  if (story.status.state === 'done' || (await hasLanded(repo, story))) throw landedAlready(id);
  const isPlanning = isLive && backlogTaskOf(pinned.rules)?.plan === 'only';
  return { story, repo, live: isLive ? last : undefined, isPlanning, request };
}

/** A story that a run made is in no backlog, so only the task that made it, or a whole run, takes it up. */
export function taskThatRuns(id: string, last: Status | undefined): Task {
  const task = last?.rules?.task;
  const isMade = wasMadeBy(last, id);
  if (isMade && (task?.kind === 'goal' || task?.kind === 'sweep')) return task;
  return { kind: 'backlog', selection: { stories: isMade ? [] : [id], waves: [] }, fixBaseline: false };
}

export function landedAlready(id: string): Refusal {
  const word = shellWord(id);
  const remedy = `\`tidemill revise ${word} "TEXT"\` changes it, and \`tidemill revert ${word}\` takes it out again and reopens it.`;
  return new Refusal({ cause: `${id} has landed.`, remedy });
}

function wasMadeBy(run: Status | undefined, id: string): boolean {
  return run?.stories.has(id) === true && !run.rules?.backlog.stories.some((story) => story.id === id);
}

function filed({ backlog }: Rules, story: Story | undefined, id: string): FiledStory {
  if (story) return { backlog: backlog.path, ...story };
  throw new Refusal({ cause: `There is no story ${id}.`, remedy: '`tidemill backlog` lists the ids.' });
}

async function hasLanded({ git, baseCommit }: OpenRepository, story: FiledStory): Promise<boolean> {
  const tip = await readProvenTip(git);
  const landed = tip ? await listLanded(git, tip, baseCommit) : [];
  return landed.some((each) => trailerKey(each) === trailerKey(story) && !each.reverted);
}
