import type { GraphNode } from '../domain/graph.ts';
import { isPartOf } from '../domain/parts.ts';
import type { Backlog } from '../domain/story.ts';
import type { StoryKey } from '../git/message.ts';
import { inferredOrder } from '../records/orders.ts';
import { pendingStories } from '../records/pending.ts';
import type { PinnedSite } from './pinned.ts';

/** These stories and all that they need: by their backlog, an inferred order or a goal's plan, and their parts. */
export async function withDependencies(
  ids: string[],
  { store: { records }, branch }: PinnedSite,
  backlogs: Backlog[],
  landed: StoryKey[],
): Promise<Set<string>> {
  const wanted = new Set(ids);
  if (wanted.size === 0) return wanted;
  const orders = await Promise.all(backlogs.map((backlog) => inferredOrder(records, backlog)));
  const made = await pendingStories(records, branch);
  const nodes: GraphNode[] = [
    ...backlogs.flatMap(({ stories }) => stories),
    ...orders.flatMap((order) => order ?? []),
    ...made.filter(({ backlog }) => landed.some((story) => story.backlog === backlog)),
  ];
  // A Set's iterator also visits what is added on the way.
  for (const id of wanted) {
    const wholes = landed.filter((story) => story.id === id);
    const parts = wholes.flatMap((whole) => landed.filter((part) => isPartOf(part, whole)));
    const dependencies = nodes.filter((node) => node.id === id).flatMap(({ dependsOn }) => dependsOn);
    for (const needed of [...dependencies, ...parts.map((part) => part.id)]) wanted.add(needed);
  }
  return wanted;
}
