// Stories that `decompose` proposes. They have no checks: a command that an agent wrote is never run as one.
import { renderBacklog, storyFromProposal } from '../../backlog/index.ts';
import { describeFinding, type Reply } from '../../domain/agent-reply.ts';
import { closingAll, entriesNamedIn, withFreeIds } from '../../domain/proposed-stories.ts';
import { backlogOfParts, prefixOfParts } from '../../domain/split-stories.ts';
import type { FiledStory } from '../../domain/story.ts';
import { bullets, count } from '../../domain/text.ts';
import type { EvidenceFile, StoryOutline } from '../../domain/workflow-messages.ts';
import { backlogOfGoal, SWEEP_BACKLOG } from '../../repository/records/generated-backlogs.ts';
import { closeEntries, openEntries } from '../../repository/records/ledger.ts';
import { addPending } from '../../repository/records/pending-stories.ts';
import { keepDependencies } from '../../repository/records/proposed-dependencies.ts';
import { goalOf, keepGoalBacklog } from '../goal-backlog.ts';
import type { RunFiles } from '../run-files.ts';
import type { StepContext } from '../step.ts';
import { outlineOf } from '../story-outline.ts';

export type ProposalOrigin =
  { breakdown: 'goal' } | { breakdown: 'sweep'; entries: string[] } | { breakdown: 'split'; story: string };

export async function addProposed(
  step: StepContext,
  { reply: number, origin }: { reply: number; origin: ProposalOrigin },
): Promise<{ seeds: StoryOutline[]; note?: string }> {
  const { run } = step;
  const reply = await replyOf(step, number);
  // Once they are kept, their own ids would count as taken.
  const stories = await step.once('stories', () => storiesFrom(run, origin, reply));
  await run.saveStories(stories);
  const seeds = stories.map(outlineOf);
  const records = await run.records();
  await keepDependencies(records, stories);
  if (origin.breakdown === 'split') return { seeds };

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

export async function writeProposalEvidence(step: StepContext, number: number): Promise<EvidenceFile> {
  const { summary, stories, resolved } = await replyOf(step, number);
  const parts = [
    summary,
    resolved.length > 0 && `Resolved already: ${resolved.join(', ')}`,
    renderBacklog('Proposed', stories.map(storyFromProposal)),
  ];
  return step.writeEvidence('proposal', parts.filter(Boolean).join('\n\n'));
}

/** The open entries that no story of this run is meant to close. */
export async function readLedger(step: StepContext): Promise<{ entries: string[]; material: EvidenceFile }> {
  const { run } = step;
  const written = run.rules.backlog.stories.filter(({ status }) => status.state === 'open');
  const covered = new Set([...written, ...(await run.addedStories())].flatMap(({ closes }) => closes));
  const entries = (await openEntries(await run.records())).filter(({ id }) => !covered.has(id));
  const listing = bullets(
    entries.map((entry) => `${entry.id}: ${describeFinding(entry)} (from the ${entry.origin})`),
  );
  return { entries: entries.map(({ id }) => id), material: await step.writeEvidence('ledger', listing) };
}

export async function replyOf(step: StepContext, number: number): Promise<Reply> {
  const record = await step.recordOf(number);
  if (record?.kind !== 'call' || !record.reply) throw new Error(`The reply of step ${number} is missing`);
  return record.reply;
}

async function storiesFrom(run: RunFiles, origin: ProposalOrigin, reply: Reply): Promise<FiledStory[]> {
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
