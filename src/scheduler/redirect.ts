import { forgetRequests } from './child-reports.ts';
import type { NextState, StoryChild } from './children.ts';
import { moveStory } from './revisions.ts';
import type { RunState, StoryRow } from './run-state.ts';
import { childOfStory, reviseGraph } from './stories.ts';

/** A live story first has to end its agent and save its work. */
export function redirect(run: RunState, row: StoryRow, next: NextState): void {
  const child = childOfStory(run, row.id);
  if (child) return cancelStory(run, child, next);
  moveStory(run, row.id, next);
  reviseGraph(run);
}

export function cancelStory(run: RunState, child: StoryChild, next: NextState): void {
  if (!child.fate) run.effects.push({ type: 'cancel', owner: child.owner });
  child.fate = next;
  forgetRequests(run, child);
}
