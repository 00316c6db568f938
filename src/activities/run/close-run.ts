import { count, messageOf, oneLine } from '../../domain/text.ts';
import type { Notice, RunView } from '../../domain/view.ts';
import { writeJson } from '../../home/files.ts';
import { receiptFile } from '../../home/layout.ts';
import { backlogOfGoal } from '../../records/made-backlogs.ts';
import { dropPending } from '../../records/pending.ts';
import { keepSkips } from '../../records/skips.ts';
import { vacate } from '../closing.ts';
import { keepGoalBacklog, storiesOfGoal } from '../goal-backlog.ts';
import { tellHooks } from '../hooks.ts';
import { describeSetAside } from '../merges.ts';
import { sendNotifications } from '../notify.ts';
import { masked, type StepContext } from '../step.ts';

/** Gives the run's notices, with any that closing adds. No part's failure keeps the others from being done. */
export async function closeRun(step: StepContext, view: RunView): Promise<Notice[]> {
  const warnings: string[] = [];
  for (const part of [guardBranches, noteSkips, settleRecords, tellOfEnd, giveUpWorktrees]) {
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
  await writeJson(receiptFile(step.run.project, view.epoch), { ...view, notices });
  return notices;
}

/** Something may have moved a branch since its last merge. */
async function guardBranches({ run }: StepContext, { tips }: RunView): Promise<string[]> {
  const warnings: string[] = [];
  for (const [name, tip] of Object.entries(tips)) {
    const site = await run.site(name);
    const move = await site.repository.branch.advance(tip, tip, []);
    if (move.kind === 'checked-out')
      warnings.push(`${site.branch} was moved in ${move.worktree}. Only ${tip} is proven.`);
    else if (move.setAside) warnings.push(describeSetAside(site, move.setAside));
  }
  return warnings;
}

async function noteSkips({ run }: StepContext, { stories }: RunView): Promise<string[]> {
  if (run.rules.task.kind !== 'backlog') return [];
  const fates = stories
    .filter(({ selected }) => selected)
    .map(async ({ id, state }) => {
      const story = await run.findStory(id);
      return story?.backlog === run.rules.backlog.path ? [{ story, skipped: state === 'skipped' }] : [];
    });
  await keepSkips(await run.records(), run.project.branch, (await Promise.all(fates)).flat());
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

async function tellOfEnd(step: StepContext, view: RunView): Promise<string[]> {
  const { phase, exitCode, reason, usage } = view;
  const site = await step.run.site();
  const selected = view.stories.filter((story) => story.selected);
  const landed = selected.filter(({ state }) => state === 'landed').length;
  const text = `The run ${phase === 'refused' ? 'was refused' : phase}: ${landed} of ${count(selected.length, 'story', 'stories')} landed. ${reason ?? ''}`;
  const tip = view.tips[site.name];
  const event = {
    event: 'run-end',
    state: phase,
    exitCode,
    tip,
    usage,
    stories: view.stories.map(({ id, state }) => ({ id, state })),
  } as const;
  return [
    ...(tip ? await tellHooks(step, site, event, { commit: tip, base: site.baseCommit, lane: 'merge' }) : []),
    ...(await sendNotifications(step.run, step.scope('notify'), { event: 'end', text: text.trim() })),
  ];
}

async function giveUpWorktrees({ run, signal }: StepContext): Promise<string[]> {
  await vacate(run, signal);
  return [];
}
