// Stories that `decompose` proposes. They have no checks: a command that an agent wrote is never run as one.
import { renderBacklog, storyFromProposal } from '../backlog/index.ts';
import type { Breakdown } from '../domain/call.ts';
import { graphFaults } from '../domain/graph.ts';
import { closingAll, withFreeIds } from '../domain/proposal.ts';
import type { Exhibit, StorySeed } from '../domain/protocol.ts';
import type { Reply } from '../domain/reply.ts';
import { seedOf } from './seed.ts';
import type { FiledStory } from '../domain/story.ts';
import { count } from '../domain/text.ts';
import { closeEntries, describeFinding, ledger, openEntries } from '../records/ledger.ts';
import { addPending } from '../records/pending.ts';
import { bullets } from './calls/prompt.ts';
import { goalOf, keepGoalBacklog, storiesOfGoal } from './goals.ts';
import { backlogOfGoal, backlogOfParts, SWEEP_BACKLOG } from '../records/made-backlogs.ts';
import type { StepContext } from './step.ts';
import type { RunFiles } from './workspace.ts';

export type Origin =
  { breakdown: 'goal' } | { breakdown: 'sweep'; entries: string[] } | { breakdown: 'split'; story: string };

/** What keeps a proposal from being a valid backlog, in words for the agent. */
export async function proposalFaults(run: RunFiles, breakdown: Breakdown, reply: Reply): Promise<string[]> {
  if (reply.outcome !== 'ok') return [];
  if (breakdown === 'order') return orderFaults(run, reply);
  // Anything else that a new story waited for might never land, or might be waiting for it.
  const landed = (await storiesOfGoal(run)).filter(({ status }) => status.state === 'done');
  const known = new Set(breakdown === 'goal' ? landed.map(({ id }) => id) : []);
  const faults = graphFaults(reply.stories.map(storyFromProposal), known).map(({ cause }) => cause);
  if (breakdown !== 'sweep') return faults;

  const entries = new Set((await ledger.read(await run.records())).map(({ id }) => id));
  const strangers = entriesNamedIn(reply).filter((id) => !entries.has(id));
  return [...faults, ...strangers.map((id) => `${id} is not an entry of the ledger.`)];
}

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

function orderFaults({ rules: { backlog } }: RunFiles, { stories }: Reply): string[] {
  const known = new Set(backlog.stories.map(({ id }) => id));
  const proposed = new Map(stories.map(({ id, dependsOn }) => [id, dependsOn]));
  const merged = backlog.stories
    .filter(({ status }) => status.state === 'open')
    .map(({ id, dependsOn }) => ({ id, dependsOn: [...dependsOn, ...(proposed.get(id) ?? [])] }));
  return [
    ...stories.filter(({ id }) => !known.has(id)).map(({ id }) => `${id} is not a story of the backlog.`),
    ...graphFaults(merged, known).map(({ cause }) => cause),
  ];
}

async function file(run: RunFiles, origin: Origin, reply: Reply): Promise<FiledStory[]> {
  const taken = [...run.rules.backlog.stories, ...(await run.addedStories())].map(({ id }) => id);
  // Two stories may be split at once, and neither sees the other's parts.
  const prefix = origin.breakdown === 'split' ? `${origin.story}.` : '';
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

function entriesNamedIn({ resolved, stories }: Reply): string[] {
  return [...resolved, ...stories.flatMap(({ closes }) => closes)];
}
