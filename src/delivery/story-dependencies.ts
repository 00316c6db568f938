import path from 'node:path';
import { loadBacklog, tickable } from '../backlog/index.ts';
import { Refusal } from '../domain/refusal.ts';
import { type GraphNode, reachable } from '../domain/story-graph.ts';
import { isPartOf } from '../domain/split-stories.ts';
import { type Backlog, isOtherWork, isTracked, type Story, type TickableBacklog } from '../domain/story.ts';
import type { StoryKey } from '../repository/git/commit-message.ts';
import { inferredOrder } from '../repository/records/inferred-orders.ts';
import { pendingStories } from '../repository/records/pending-stories.ts';
import { readDependencies } from '../repository/records/proposed-dependencies.ts';
import { canTick } from '../settings/rules/backlog.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';

/** The user's backlogs as they are now, by the path that commits name them by. One that cannot be read is left out. */
export async function readBacklogs(
  { root, baseCommit }: { root: string; baseCommit: string },
  paths: string[],
  pinned: Backlog | undefined,
): Promise<Map<string, TickableBacklog>> {
  const backlogs = new Map<string, TickableBacklog>();
  for (const file of new Set(paths)) {
    const before = pinned?.path === file && pinned.stories.length > 0 ? pinned : undefined;
    // Its dependencies are all that is wanted of a tracker, which may be down.
    if (before && isTracked(before)) {
      backlogs.set(file, tickable(before, false));
      continue;
    }
    const today = await loadBacklog({
      root,
      file: path.resolve(root, file),
      format: before?.format,
      order: before?.order,
    }).catch((error: unknown) => {
      if (error instanceof Refusal) return before;
      throw error;
    });
    if (!today) continue;
    const stories = today.stories.map((story) => asLanded(story, before));
    backlogs.set(file, tickable({ ...today, stories }, await canTick({ root, baseCommit }, today)));
  }
  return backlogs;
}

/** A story that the user has edited still gets its tick, unless a new title and new criteria make it other work. */
function asLanded(story: Story, pinned: Backlog | undefined): Story {
  const landed = pinned?.stories.find(({ id }) => id === story.id);
  if (!landed || isOtherWork(landed, story)) return story;
  return { ...story, hash: landed.hash, dependsOn: landed.dependsOn };
}

/** These stories and all that they need: by their backlog, an inferred order or an agent's proposal, and their parts. */
export async function withDependencies(
  ids: string[],
  { git: { records }, branch }: OpenRepository,
  backlogs: Backlog[],
  landed: StoryKey[],
): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const orders = await Promise.all(backlogs.map((backlog) => inferredOrder(records, backlog)));
  const proposed = await readDependencies(records);
  // A goal that an earlier release planned has its dependencies only here.
  const made = await pendingStories(records, branch);
  const nodes: GraphNode[] = [
    ...backlogs.flatMap(({ stories }) => stories),
    ...orders.flatMap((order) => order ?? []),
    ...made.filter(({ backlog }) => landed.some((story) => story.backlog === backlog)),
    ...landed.map((story) => ({ id: story.id, dependsOn: proposed(story) })),
  ];
  const needs = (id: string): string[] => {
    const wholes = landed.filter((story) => story.id === id);
    const parts = wholes.flatMap((whole) => landed.filter((part) => isPartOf(part, whole)));
    const dependencies = nodes.filter((node) => node.id === id).flatMap(({ dependsOn }) => dependsOn);
    return [...dependencies, ...parts.map((part) => part.id)];
  };
  return new Set(reachable(ids, needs).keys());
}
