// Stories that `decompose` proposes. They have no checks: a command that an agent wrote is never run as one.
import { renderBacklog, storyFromProposal } from '../../backlog/index.ts';
import { backlogOfParts, prefixOfParts } from '../../domain/parts.ts';
import { closingAll, entriesNamedIn, withFreeIds } from '../../domain/proposal.ts';
import type { Exhibit, StorySeed } from '../../domain/protocol.ts';
import type { Reply } from '../../domain/reply.ts';
import type { FiledStory } from '../../domain/story.ts';
import { bullets, count } from '../../domain/text.ts';
import { closeEntries, describeFinding, openEntries } from '../../records/ledger.ts';
import { backlogOfGoal, SWEEP_BACKLOG } from '../../records/made-backlogs.ts';
import { addPending } from '../../records/pending.ts';
import { goalOf, keepGoalBacklog } from '../goal-backlog.ts';
import { seedOf } from '../seed.ts';
import type { StepContext } from '../step.ts';
import type { RunFiles } from '../workspace.ts';

export type Origin =
  { breakdown: 'goal' } | { breakdown: 'sweep'; entries: string[] } | { breakdown: 'split'; story: string };

export async function addProposed(
  step: StepContext,
  { reply: number, origin }: { reply: number; origin: Origin },
): Promise<{ seeds: StorySeed[]; note?: string }> {
  const { run } = step;
  const reply = await replyOf(step, number);
  // Once they are kept, their own ids would count as taken.
  const stories = await step.once('stories', () => file(run, origin, reply));
  await run.keepStories(stories);
  const seeds = stories.map(seedOf);
  if (origin.breakdown === 'split') return { seeds };

  const records = await run.records();
  await addPending(records, run.project.branch, stories);
  const planned = count(stories.length, 'story', 'stories');
  if (origin.breakdown === 'goal') {
    if (stories.length === 0) return { seeds, note: `The planner proposes nothing: ${reply.summary}` };
    return { seeds, note: `Planned ${planned}. The goal's backlog is ${await keepGoalBacklog(run)}` };
  }

  const resolved = entriesNamedIn(reply).length + stories.length > 0 ? reply.resolved : origin.entries;
  await closeEntries(records, resolved, 'a sweep, as resolved already');
  return {
    seeds,
    note: `Swept ${count(origin.entries.length, 'entry', 'entries')} into ${planned}; ${resolved.length} resolved already.`,
  };
}

export async function exhibitProposal(step: StepContext, number: number): Promise<Exhibit> {
  const { summary, stories, resolved } = await replyOf(step, number);
  const parts = [
    summary,
    resolved.length > 0 && `Resolved already: ${resolved.join(', ')}`,
    renderBacklog('Proposed', stories.map(storyFromProposal)),
  ];
  return step.exhibit('proposal', parts.filter(Boolean).join('\n\n'));
}

/** The open entries that no story of this run is meant to close. */
export async function readLedger(step: StepContext): Promise<{ entries: string[]; material: Exhibit }> {
  const { run } = step;
  const written = run.rules.backlog.stories.filter(({ status }) => status.state === 'open');
  const spokenFor = new Set([...written, ...(await run.addedStories())].flatMap(({ closes }) => closes));
  const entries = (await openEntries(await run.records())).filter(({ id }) => !spokenFor.has(id));
  const listing = bullets(
    entries.map((entry) => `${entry.id}: ${describeFinding(entry)} (from the ${entry.origin})`),
  );
  return { entries: entries.map(({ id }) => id), material: await step.exhibit('ledger', listing) };
}

export async function replyOf(step: StepContext, number: number): Promise<Reply> {
  const record = await step.recordOf(number);
  if (record?.kind !== 'call' || !record.reply) throw new Error(`The reply of step ${number} is missing`);
  return record.reply;
}

async function file(run: RunFiles, origin: Origin, reply: Reply): Promise<FiledStory[]> {
  const taken = [...run.rules.backlog.stories, ...(await run.addedStories())].map(({ id }) => id);
  // Two stories may be split at once, and neither sees the other's parts.
  const prefix = origin.breakdown === 'split' ? prefixOfParts(origin.story) : '';
  const stories = withFreeIds(reply.stories.map(storyFromProposal), taken, prefix);
  switch (origin.breakdown) {
    case 'goal':
      return stories.map((story) => ({ ...story, closes: [], backlog: backlogOfGoal(goalOf(run)) }));
    case 'sweep': {
      const closing = entriesNamedIn(reply).length > 0 ? stories : closingAll(stories, origin.entries);
      return closing.map((story) => ({ ...story, backlog: SWEEP_BACKLOG }));
    }
    case 'split': {
      // A part may do no more than the whole was allowed to.
      const { story: whole } = await run.story(origin.story);
      const { paths, allow, risk, approve, priority, repository, context } = whole;
      const inherited = { paths, allow, risk, approve, priority, repository, context };
      return stories.map((story) => ({ ...story, ...inherited, closes: [], backlog: backlogOfParts(whole) }));
    }
  }
}
