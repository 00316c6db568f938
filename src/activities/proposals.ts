// Stories that `decompose` proposes. They have no checks: a command that an agent wrote is never run as one.
import { renderBacklog, storyFromProposal } from '../backlog/index.ts';
import type { Breakdown } from '../domain/call.ts';
import { graphFaults } from '../domain/graph.ts';
import type { Exhibit, StorySeed } from '../domain/protocol.ts';
import type { Reply } from '../domain/reply.ts';
import type { FiledStory, Story } from '../domain/story.ts';
import { count } from '../domain/text.ts';
import { closeEntries, describeFinding, openEntries } from '../records/ledger.ts';
import { addPending } from '../records/pending.ts';
import { bullets } from './calls/prompt.ts';
import { backlogOfGoal, keepGoalBacklog } from './goals.ts';
import { seedOf } from './opening/roster.ts';
import type { StepContext } from './step.ts';
import type { RunFiles } from './workspace.ts';

export type Origin =
  { breakdown: 'goal' } | { breakdown: 'sweep'; entries: string[] } | { breakdown: 'split'; story: string };

export const SWEEP_BACKLOG = 'sweep';
const PART = ' (part)';

/** What keeps a proposal from being a valid backlog, in words for the agent. */
export async function proposalFaults(
  run: RunFiles,
  breakdown: Breakdown,
  { outcome, stories }: Reply,
): Promise<string[]> {
  if (outcome !== 'ok') return [];
  const known = await knownIds(run);
  if (breakdown === 'order') {
    const strangers = stories
      .filter(({ id }) => !known.has(id))
      .map(({ id }) => `${id} is not a story of the backlog.`);
    const merged = run.rules.backlog.stories
      .filter(({ status }) => status.state === 'open')
      .map(({ id, dependsOn }) => ({
        id,
        dependsOn: [...dependsOn, ...(stories.find((story) => story.id === id)?.dependsOn ?? [])],
      }));
    return [...strangers, ...graphFaults(merged, known).map(({ cause }) => cause)];
  }
  // A part that waited for anything else could wait for the story that waits for it.
  return graphFaults(stories.map(storyFromProposal), breakdown === 'split' ? new Set() : known).map(
    ({ cause }) => cause,
  );
}

export async function addProposed(
  step: StepContext,
  { reply: number, origin }: { reply: number; origin: Origin },
): Promise<{ seeds: StorySeed[]; note?: string }> {
  const { run } = step;
  const reply = await replyOf(step, number);
  // Once they are kept, their own ids would count as taken.
  const stories = await step.once('stories', async () =>
    file(run, origin, reply, withFreeIds(reply.stories.map(storyFromProposal), await knownIds(run))),
  );
  await run.keepStories(stories);
  const seeds = stories.map(seedOf);
  if (origin.breakdown === 'split') return { seeds };

  const records = await run.records();
  await addPending(records, run.project.branch, stories);
  const planned = count(stories.length, 'story', 'stories');
  if (origin.breakdown === 'goal')
    return { seeds, note: `Planned ${planned}. The goal's backlog is ${await keepGoalBacklog(run, [])}` };

  const resolved = namesEntries(reply) || stories.length > 0 ? reply.resolved : origin.entries;
  await closeEntries(records, resolved, 'a sweep, as resolved already');
  return {
    seeds,
    note: `Swept ${count(origin.entries.length, 'entry', 'entries')} into ${planned}; ${resolved.length} resolved already.`,
  };
}

export async function exhibitProposal(step: StepContext, number: number): Promise<Exhibit> {
  const { summary, stories } = await replyOf(step, number);
  return step.exhibit(
    'proposal',
    `${summary}\n\n${renderBacklog('Proposed', stories.map(storyFromProposal))}`,
  );
}

export async function readLedger(step: StepContext): Promise<{ entries: string[]; material: Exhibit }> {
  const entries = await openEntries(await step.run.records());
  const listing = bullets(
    entries.map((entry) => `${entry.id}: ${describeFinding(entry)} (from the ${entry.origin})`),
  );
  return { entries: entries.map(({ id }) => id), material: await step.exhibit('ledger', listing) };
}

export function depthOf({ backlog }: FiledStory): number {
  return backlog.split(PART).length - 1;
}

export async function replyOf(step: StepContext, number: number): Promise<Reply> {
  const record = await step.recordOf(number);
  if (record?.kind !== 'call' || !record.reply) throw new Error(`The reply of step ${number} is missing`);
  return record.reply;
}

async function file(run: RunFiles, origin: Origin, reply: Reply, stories: Story[]): Promise<FiledStory[]> {
  if (origin.breakdown === 'goal')
    return stories.map((story) => ({ ...story, backlog: backlogOfGoal(run.rules) }));
  if (origin.breakdown === 'sweep') {
    // With no entry named, all of them close when the last story lands, and it waits for the others.
    const [last] = namesEntries(reply)
      ? []
      : stories.filter(({ id }) => !stories.some(({ dependsOn }) => dependsOn.includes(id))).slice(-1);
    const closing = last && {
      closes: origin.entries,
      dependsOn: [
        ...new Set([...last.dependsOn, ...stories.filter((story) => story !== last).map(({ id }) => id)]),
      ],
    };
    return stories.map((story) => ({ ...story, ...(story === last && closing), backlog: SWEEP_BACKLOG }));
  }
  // A part may do no more than the whole was allowed to.
  const { paths, allow, risk, approve, priority, repository, context, backlog } = (
    await run.story(origin.story)
  ).story;
  return stories.map((story) => ({
    ...story,
    paths,
    allow,
    risk,
    approve,
    priority,
    repository,
    context,
    closes: [],
    backlog: backlog + PART,
  }));
}

function namesEntries({ resolved, stories }: Reply): boolean {
  return resolved.length > 0 || stories.some(({ closes }) => closes.length > 0);
}

/** Each round of planning tends to count from one again. */
function withFreeIds(stories: Story[], taken: Set<string>): Story[] {
  const ids = new Map<string, string>();
  for (const { id } of stories) {
    let free = id;
    for (let n = 2; taken.has(free) || (free !== id && stories.some((other) => other.id === free)); n++)
      free = `${id}-${n}`;
    taken.add(free);
    ids.set(id, free);
  }
  const renamed = (id: string): string => ids.get(id) ?? id;
  return stories.map((story) => ({
    ...story,
    id: renamed(story.id),
    dependsOn: story.dependsOn.map(renamed),
  }));
}

async function knownIds(run: RunFiles): Promise<Set<string>> {
  return new Set([...run.rules.backlog.stories, ...(await run.addedStories())].map(({ id }) => id));
}
