import { syncThreads } from '../../delivery/threads/sync-threads.ts';
import { countLanded } from '../../domain/run-view-helpers.ts';
import type { Notice, RunView } from '../../domain/run-view.ts';
import { isTracked } from '../../domain/story.ts';
import { count, messageOf, oneLine } from '../../domain/text.ts';
import { advanceBranch } from '../../repository/git/move-branch.ts';
import { backlogOfGoal } from '../../repository/records/generated-backlogs.ts';
import { dropPending } from '../../repository/records/pending-stories.ts';
import { keepSkips } from '../../repository/records/skipped-stories.ts';
import { writeJson } from '../../system/files.ts';
import { finalViewFile } from '../../system/home-layout.ts';
import { releaseRun } from '../clean-up.ts';
import { keepGoalBacklog, storiesOfGoal } from '../goal-backlog.ts';
import { runAfterHooks } from '../hooks.ts';
import { describeSetAside } from '../merges.ts';
import { sendNotifications } from '../notify.ts';
import { masked, type StepContext } from '../step.ts';

/** Gives the run's notices, with any that closing adds. No part's failure keeps the others from being done. */
export async function closeRun(step: StepContext, view: RunView): Promise<Notice[]> {
  const warnings: string[] = [];
  for (const part of [guardBranches, noteSkips, settleRecords, updateThreads, announceEnd, giveUpWorktrees]) {
    try {
      warnings.push(...(await part(step, view)));
    } catch (error) {
      step.signal.throwIfAborted();
      warnings.push(messageOf(error));
    }
  }
  const added = warnings.map((text): Notice => ({
    at: Date.now(),
    kind: 'warning',
    text: oneLine(masked(text), 600),
  }));
  const notices = [...view.notices, ...added];
  await writeJson(finalViewFile(step.run.project, view.epoch), { ...view, notices });
  return notices;
}

/** Something may have moved a branch since its last merge. */
async function guardBranches({ run }: StepContext, { tips }: RunView): Promise<string[]> {
  const warnings: string[] = [];
  for (const [name, tip] of Object.entries(tips)) {
    const repo = await run.repository(name);
    const move = await advanceBranch(repo.git, tip, tip, []);
    if (move.kind === 'checked-out')
      warnings.push(`${repo.branch} was moved in ${move.worktree}. Only ${tip} is proven.`);
    else if (move.setAside) warnings.push(describeSetAside(repo, move.setAside));
  }
  return warnings;
}

async function noteSkips({ run }: StepContext, { stories }: RunView): Promise<string[]> {
  if (run.rules.task.kind !== 'backlog') return [];
  const outcomes = stories
    .filter(({ selected }) => selected)
    .map(async ({ id, state }) => {
      const story = await run.findStory(id);
      return story?.backlog === run.rules.backlog.path ? [{ story, skipped: state === 'skipped' }] : [];
    });
  await keepSkips(await run.records(), run.project.branch, (await Promise.all(outcomes)).flat());
  return [];
}

async function settleRecords({ run }: StepContext, { stories }: RunView): Promise<string[]> {
  const states = new Map(stories.map(({ id, state }) => [id, state]));
  const { task } = run.rules;
  const goal = task.kind === 'goal' ? backlogOfGoal(task) : undefined;
  // A goal remembers what has landed, for its next run.
  const settled = (await run.addedStories()).filter(
    ({ id, backlog }) => states.get(id) === 'skipped' || (states.get(id) === 'landed' && backlog !== goal),
  );
  await dropPending(await run.records(), run.project.branch, settled);
  if ((await storiesOfGoal(run)).length > 0) await keepGoalBacklog(run);
  return [];
}

async function updateThreads({ run }: StepContext, view: RunView): Promise<string[]> {
  if (!isTracked(run.rules.backlog) && !view.pullRequests) return [];
  return syncThreads({ repo: await run.repository(), rules: run.rules, view }).then(
    () => [],
    (error: unknown) => [`Issues and pull requests are left for the next run to update: ${messageOf(error)}`],
  );
}

async function announceEnd(step: StepContext, view: RunView): Promise<string[]> {
  const { phase, exitCode, reason, usage } = view;
  const repo = await step.run.repository();
  const { selected, landed } = countLanded(view.stories);
  const text = `The run ${phase === 'refused' ? 'was refused' : phase}: ${landed} of ${count(selected, 'story', 'stories')} landed. ${reason ?? ''}`;
  const tip = view.tips[repo.name];
  const stories = view.stories.map(({ id, state }) => ({ id, state }));
  const event = { event: 'run-end', state: phase, exitCode, tip, usage, stories } as const;
  const place = { base: repo.baseCommit, lane: 'merge' } as const;
  return [
    ...(tip ? await runAfterHooks(step.in(repo), event, { ...place, commit: tip }) : []),
    ...(await sendNotifications(step.run, step.scope('notify'), { event: 'end', text: text.trim() })),
  ];
}

async function giveUpWorktrees({ run, signal }: StepContext): Promise<string[]> {
  await releaseRun(run, signal);
  return [];
}
