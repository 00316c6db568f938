import { type GraphNode, inDependencyOrder, reachable } from '../../domain/story-graph.ts';
import type { Overview } from './types.ts';

export interface PlacedStory<Story> {
  story: Story;
  column: number;
  row: number;
}

/** Puts each story to the right of those that it needs, and as near to their rows as there is room. */
export function placeStories<Story extends GraphNode>(stories: Story[]): PlacedStory<Story>[] {
  const placed = new Map<string, PlacedStory<Story>>();
  const taken = new Set<string>();
  for (const story of inDependencyOrder(stories)) {
    const needed = story.dependsOn.flatMap((id) => placed.get(id) ?? []);
    const column = Math.max(-1, ...needed.map((each) => each.column)) + 1;
    let row = needed.length > 0 ? Math.min(...needed.map((each) => each.row)) : 0;
    while (taken.has(`${column} ${row}`)) row++;
    taken.add(`${column} ${row}`);
    placed.set(story.id, { story, column, row });
  }
  return [...placed.values()];
}

/** The other stories that accepting these would bring into the person's branch, in the order of the review. */
export function alsoAccepted({ stories, toReview }: Overview, ids: string[]): string[] {
  const needs = new Map(stories.map(({ id, dependsOn }) => [id, dependsOn]));
  const needed = reachable(ids, (id) => needs.get(id) ?? []);
  return toReview.filter((id) => needed.has(id) && needed.get(id) !== id);
}
