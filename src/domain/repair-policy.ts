import type { FailureKind, TestGate } from './evidence.ts';
import type { EvidenceFile } from './workflow-messages.ts';

/** Why work did not get further. */
export interface RejectionSummary {
  /** `bounce` is the merge's: a conflict with other stories' changes, or checks that are red together with them. */
  kind: FailureKind | 'bounce';
  /** The part of the `tests` gate that said no. Absent in a step of the first release. */
  gate?: TestGate;
  summary: string;
  evidence: EvidenceFile[];
  /** Equal for failures that read the same but for times and the like. */
  fingerprint?: string;
}

export type Repair = 'same-session' | 'fresh-start' | 'person';

/** What a story has tried since it was last given fresh attempts. */
export interface RepairHistory {
  failures: number;
  bounces: number;
  startedAfresh: boolean;
  /** The trees and fingerprints that have failed since the last fresh start. */
  seen: string[];
  kinds: (RejectionSummary['kind'] | TestGate)[];
}

export const NO_REPAIRS: RepairHistory = {
  failures: 0,
  bounces: 0,
  startedAfresh: false,
  seen: [],
  kinds: [],
};

/** An agent that insists on one of these may be right, which only a person can tell. */
const SENT_BACK_ONCE: RejectionSummary['kind'][] = ['no-change', 'tests'];

/** Only a story's own failure spends its attempts. */
export function spendsAttempt({ kind }: RejectionSummary): boolean {
  return kind !== 'bounce' && kind !== 'person';
}

/** Decides who deals with a setback of the work with this tree. */
export function chooseRepair(
  repairs: RepairHistory,
  setback: RejectionSummary,
  tree: string,
  limits: { attempts: number; bounces: number },
): { repairs: RepairHistory; repair: Repair } {
  if (!spendsAttempt(setback)) {
    const bounces = repairs.bounces + (setback.kind === 'bounce' ? 1 : 0);
    return { repairs: { ...repairs, bounces }, repair: bounces > limits.bounces ? 'person' : 'same-session' };
  }

  const marks = setback.fingerprint ? [tree, setback.fingerprint] : [tree];
  const repeated = marks.some((mark) => repairs.seen.includes(mark));
  const kind = setback.gate ?? setback.kind;
  const insisted = SENT_BACK_ONCE.includes(setback.kind) && repairs.kinds.includes(kind);
  const failures = repairs.failures + 1;
  const next = {
    ...repairs,
    failures,
    seen: [...repairs.seen, ...marks],
    kinds: [...repairs.kinds, kind],
  };

  if (failures >= limits.attempts || insisted || (repeated && repairs.startedAfresh)) {
    return { repairs: next, repair: 'person' };
  }
  const halfway = failures >= Math.max(2, Math.ceil(limits.attempts / 2));
  // Work that ran out of time is unfinished, and a finding about tests may yet be excused. Neither is thrown away.
  if (!repairs.startedAfresh && (repeated || halfway) && setback.kind !== 'timeout' && !setback.gate) {
    return { repairs: { ...next, startedAfresh: true, seen: [] }, repair: 'fresh-start' };
  }
  return { repairs: next, repair: 'same-session' };
}

/** Takes back the last failure, of the work with this tree, which has turned out to be none. */
export function withoutLastFailure(repairs: RepairHistory, tree: string): RepairHistory {
  return { ...repairs, failures: repairs.failures - 1, seen: repairs.seen.filter((mark) => mark !== tree) };
}
