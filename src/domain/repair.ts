import type { FailureKind, Gate } from './evidence.ts';
import type { Exhibit } from './protocol.ts';

/** Why work did not get further. */
export interface Setback {
  /** `bounce` is the merge's: a conflict with other stories' changes, or checks that are red together with them. */
  kind: FailureKind | 'bounce';
  summary: string;
  evidence: Exhibit[];
  /** Equal for failures that read the same but for times and the like. */
  fingerprint?: string;
}

export type Rung = 'same-session' | 'fresh-start' | 'person';

/** How far a story has climbed since it was last given fresh attempts. */
export interface Ladder {
  failures: number;
  bounces: number;
  startedAfresh: boolean;
  /** The trees and fingerprints that have failed on this rung. */
  seen: string[];
  kinds: Setback['kind'][];
}

export const BOTTOM: Ladder = { failures: 0, bounces: 0, startedAfresh: false, seen: [], kinds: [] };

const WAIVABLE: Setback['kind'][] = [
  'no-change',
  'scope',
  'protected',
  'secret',
  'conflict-markers',
  'huge-file',
  'tests',
  'dropped-lines',
] satisfies Gate[];

/** An agent that insists on one of these may be right, which only a person can tell. */
const SENT_BACK_ONCE: Setback['kind'][] = ['no-change', 'tests'];

export function isGate(kind: Setback['kind']): kind is Gate {
  return WAIVABLE.includes(kind);
}

/** Only a story's own failure spends its attempts. */
export function spendsAttempt({ kind }: Setback): boolean {
  return kind !== 'bounce' && kind !== 'person';
}

/** Decides who deals with a setback of the work with this tree. */
export function climb(
  ladder: Ladder,
  setback: Setback,
  tree: string,
  limits: { attempts: number; bounces: number },
): { ladder: Ladder; rung: Rung } {
  if (!spendsAttempt(setback)) {
    const bounces = ladder.bounces + (setback.kind === 'bounce' ? 1 : 0);
    return { ladder: { ...ladder, bounces }, rung: bounces > limits.bounces ? 'person' : 'same-session' };
  }

  const marks = setback.fingerprint ? [tree, setback.fingerprint] : [tree];
  const repeated = marks.some((mark) => ladder.seen.includes(mark));
  const insisted = SENT_BACK_ONCE.includes(setback.kind) && ladder.kinds.includes(setback.kind);
  const failures = ladder.failures + 1;
  const next = {
    ...ladder,
    failures,
    seen: [...ladder.seen, ...marks],
    kinds: [...ladder.kinds, setback.kind],
  };

  if (failures >= limits.attempts || insisted || (repeated && ladder.startedAfresh)) {
    return { ladder: next, rung: 'person' };
  }
  const halfway = failures >= Math.max(2, Math.ceil(limits.attempts / 2));
  // Work that ran out of time is unfinished, not wrong, so it is never thrown away.
  if (!ladder.startedAfresh && (repeated || halfway) && setback.kind !== 'timeout') {
    return { ladder: { ...next, startedAfresh: true, seen: [] }, rung: 'fresh-start' };
  }
  return { ladder: next, rung: 'same-session' };
}
