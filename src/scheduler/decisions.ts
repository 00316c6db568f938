// What the run has on record for people: the decisions that were made, and its notices.
import type { Decision, Notice } from '../domain/run-view.ts';
import { clip, oneLine } from '../domain/text.ts';
import type { RunState } from './run-state.ts';

const MOST_DECISIONS = 300;
/** Well below the most, since each drop moves the rest, and so writes all their pages of the memo again. */
const KEPT_DECISIONS = 200;
const KEPT_NOTICES = 24;

export function recordDecision(run: RunState, { text, ...decision }: Omit<Decision, 'at'>): void {
  run.decisions.push({ at: run.now, ...decision, text: text && oneLine(text, 500) });
}

/** Decisions are in the memo and in the carried state, and the server limits the size of both. */
export function dropOldDecisions(run: RunState): void {
  if (!run.patches.includes('bound-decisions') || run.decisions.length <= MOST_DECISIONS) return;
  run.droppedDecisions += run.decisions.length - KEPT_DECISIONS;
  run.decisions = run.decisions.slice(-KEPT_DECISIONS);
}

export function notice(run: RunState, kind: Notice['kind'], text: string, request?: string): void {
  run.notices.push({ at: run.now, kind, text: clip(text, 1000), request });
  if (run.notices.length <= KEPT_NOTICES) return;
  // A flood of bad signals must not push a warning out.
  const ignored = run.notices.slice(0, -1).findIndex((other) => other.kind === 'ignored');
  run.notices.splice(Math.max(ignored, 0), 1);
}
