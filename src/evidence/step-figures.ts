// Sums over a run's steps: what the calls used, what turned work down, and how the checks did.
import path from 'node:path';
import { isGate, passed } from '../domain/evidence.ts';
import { groupsOf, sumOfField } from '../domain/groups.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import { type CallStep, isCall, isProof, type ProofStep, type StoredStep } from './steps.ts';

export interface CallFigures {
  /** Its label, which has the model. */
  agent: string;
  role: string;
  usage: Usage;
  ms: number;
}

export interface RejectionFigures {
  /** `agent` is a writer that failed or ran out of time. */
  kind: 'gate' | 'check' | 'judge' | 'merge' | 'hook' | 'agent';
  /** The gate, the command or the role. */
  name: string;
  count: number;
}

export interface CheckFigures {
  command: string;
  runs: number;
  failed: number;
  /** The runs that passed only on a retry. */
  flaky: number;
  ms: number;
}

type Cause = Pick<RejectionFigures, 'kind' | 'name'>;

export function callFigures(steps: StoredStep[]): CallFigures[] {
  const calls = steps.filter(isCall).flatMap(({ agent, role, usage, startedAt, endedAt = startedAt }) => {
    return usage?.calls ? [{ agent, role, usage, ms: endedAt - startedAt }] : [];
  });
  return groupsOf(calls, ({ agent, role }) => [agent, role]).map((group) => ({
    ...group[0],
    ...totalOfCalls(group),
  }));
}

export function totalOfCalls(calls: CallFigures[]): Pick<CallFigures, 'usage' | 'ms'> {
  return { usage: calls.map(({ usage }) => usage).reduce(addUsage, NO_USAGE), ms: sumOfField(calls, 'ms') };
}

/** What the calls were sent. Null if there were none, or if a call of the first release left it unrecorded. */
export function promptBytesIn(steps: StoredStep[]): number | null {
  const calls = steps.filter(isCall).filter(({ usage }) => usage?.calls);
  const sizes = calls.flatMap(({ promptBytes }) => promptBytes ?? []);
  return calls.length > 0 && sizes.length === calls.length ? sizes.reduce((sum, size) => sum + size) : null;
}

export function attemptsIn(calls: CallStep[]): number {
  const implementing = calls.filter(({ role }) => role === 'implement');
  // A retry starts another workflow, which counts from 1 again.
  return groupsOf(implementing, (call) => [workflowOf(call), call.attempt]).length;
}

export function rejectionFigures(steps: StoredStep[]): RejectionFigures[] {
  const isProbing = (step: StoredStep): boolean => isProof(step) && step.probes !== undefined;
  const lastProbings = new Map(steps.filter(isProbing).map((step) => [step.commit, step]));
  const found = steps.flatMap((step) => {
    // A red probe that QA has mended says nothing about the work.
    if (isProbing(step) && lastProbings.get(step.commit) !== step) return [];
    const cause = isCall(step) ? causeInCall(step) : causeInProof(step);
    return cause ? [{ cause, work: [workflowOf(step), step.attempt, step.commit] }] : [];
  });
  // The members of a panel, and QA and its probes, turn down the same work.
  const distinct = groupsOf(found, (each) => each).map(([{ cause }]) => ({ ...cause, count: 1 }));
  return totalOfRejections(distinct);
}

/** The most frequent first. */
export function totalOfRejections(rejections: RejectionFigures[]): RejectionFigures[] {
  return groupsOf(rejections, ({ kind, name }) => [kind, name])
    .map((group) => ({ ...group[0], count: sumOfField(group, 'count') }))
    .sort((a, b) => b.count - a.count);
}

/** A run with a purpose is one story's own or is meant to fail, so it is listed only if it was flaky. */
export function checkFigures(steps: StoredStep[]): CheckFigures[] {
  const results = steps
    .filter(isProof)
    .flatMap(({ checks }) => checks)
    .filter(({ cached, purpose, verdict }) => !cached && (purpose === undefined || verdict === 'flaky'));
  return totalOfChecks(
    results.map((result) => ({
      command: result.command,
      runs: 1,
      failed: passed(result) ? 0 : 1,
      flaky: result.verdict === 'flaky' ? 1 : 0,
      ms: result.durationMs,
    })),
  );
}

/** The flakiest first, and then the most used. */
export function totalOfChecks(checks: CheckFigures[]): CheckFigures[] {
  return groupsOf(checks, ({ command }) => command)
    .map((group) => ({
      command: group[0].command,
      runs: sumOfField(group, 'runs'),
      failed: sumOfField(group, 'failed'),
      flaky: sumOfField(group, 'flaky'),
      ms: sumOfField(group, 'ms'),
    }))
    .sort((a, b) => b.flaky - a.flaky || b.runs - a.runs);
}

function causeInCall({ story, role, rejection, reply, aboutTests }: CallStep): Cause | undefined {
  if (rejection?.kind === 'hook') return { kind: 'hook', name: role };
  if (rejection) return { kind: 'agent', name: rejection.kind === 'timeout' ? `${role} (timeout)` : role };
  if (role === 'resolve') return { kind: 'merge', name: 'conflict' };
  // In these roles a no means that the agent cannot do what it was asked.
  const isJudge = !aboutTests && !['plan', 'implement', 'decompose', 'diagnose'].includes(role);
  const isAboutWork = story !== undefined || role === 'review';
  return isJudge && isAboutWork && reply?.outcome === 'rejected' ? { kind: 'judge', name: role } : undefined;
}

function causeInProof({ of, batch = [], rejection, checks, probes }: ProofStep): Cause | undefined {
  // A red batch is halved until one story is left, and only that one goes back.
  if (!rejection || (of !== 'story' && batch.length !== 1)) return undefined;
  const { kind, gate } = rejection;
  const failed = checks.findLast((check) => !passed(check))?.command;
  if (of === 'merge') return { kind: 'merge', name: failed ?? kind };
  if (probes) return { kind: 'judge', name: 'qa' };
  if (isGate(kind)) return { kind: 'gate', name: gate ?? kind };
  if (kind === 'hook') return { kind, name: 'before-merge' };
  return { kind: 'check', name: kind === 'check' ? (failed ?? kind) : kind };
}

function workflowOf({ folder }: StoredStep): string {
  return path.dirname(folder);
}
