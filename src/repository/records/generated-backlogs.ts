// Stories that a run makes have no file, so their `Tidemill-Backlog` trailer names where they came from.
import type { Task } from '../../domain/rules.ts';
import { digest } from '../../system/files.ts';

export const BASELINE_BACKLOG = 'baseline';
export const FIX_BACKLOG = 'review';
export const SWEEP_BACKLOG = 'sweep';

/** It is also the path of the goal's Markdown backlog in the records. */
export function backlogOfGoal({ goal }: Extract<Task, { kind: 'goal' }>): string {
  return `goals/${digest(goal, 8)}.md`;
}
