import { storyFromProposal } from '../../backlog/index.ts';
import type { Breakdown } from '../../domain/agent-call.ts';
import type { Reply } from '../../domain/agent-reply.ts';
import { entriesNamedIn } from '../../domain/proposed-stories.ts';
import { graphFaults } from '../../domain/story-graph.ts';
import { ledger } from '../../repository/records/ledger.ts';
import { storiesOfGoal } from '../goal-backlog.ts';
import type { RunFiles } from '../run-files.ts';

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
  const unknown = entriesNamedIn(reply).filter((id) => !entries.has(id));
  return [...faults, ...unknown.map((id) => `${id} is not an entry of the ledger.`)];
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
