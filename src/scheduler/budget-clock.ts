// Time and the run's budget: which time counts against it, and when a run that watches gets it anew.
import { weighedTokens } from '../domain/usage.ts';
import { isBeingAmended } from './amendments.ts';
import { withdrawAsks } from './asks.ts';
import type { Measure, OpenAsk, RunState } from './run-state.ts';

const DAY_MS = 24 * 60 * 60_000;

/** Before each decision: adds the time since the last one, if everything has waited since. */
export function countWait(run: RunState): void {
  if (run.idleSince !== undefined) run.waited += run.now - run.idleSince;
}

/** After each decision. Waiting for a provider is not waiting for a person, and counts against the budget. */
export function noteWait(run: RunState): void {
  const waiting = new Set(run.requests.map(({ owner }) => owner));
  const isIdle =
    run.patches.includes('uncounted-waits') &&
    run.turns.length === 0 &&
    !isBeingAmended(run) &&
    run.children.every(({ owner }) => waiting.has(owner)) &&
    (run.phase === 'paused' ||
      !run.outages.some(({ wait }) => wait.for !== 'person' && wait.until > run.now));
  run.idleSince = isIdle ? run.now : undefined;
}

export function usedSinceStart({ usage, now, startedAt, waited }: RunState): Record<Measure, number> {
  const { calls, costUsd } = usage;
  return { calls, tokens: weighedTokens(usage), usd: costUsd ?? 0, time: now - startedAt - waited };
}

export function renewalOf({ policy, budgetPeriod }: RunState): number | undefined {
  return policy.watch ? budgetPeriod.start + DAY_MS : undefined;
}

/** What a person has added to a day's budget ends with that day. */
export function renewBudget(run: RunState): void {
  if (run.now < (renewalOf(run) ?? Infinity)) return;
  const { story, ...budget } = run.policy.budget;
  run.budget = budget;
  run.budgetPeriod = { start: run.now, used: usedSinceStart(run) };
  withdrawAsks(run, isAboutRunBudget);
}

/** A renewal needs a timer only while calls wait for it. */
export function awaitedRenewal(run: RunState): { at: number; summary: string }[] {
  const at = renewalOf(run);
  return at !== undefined && run.asks.some(isAboutRunBudget)
    ? [{ at, summary: 'the budget is renewed' }]
    : [];
}

function isAboutRunBudget({ kind, story }: OpenAsk): boolean {
  return kind === 'budget' && story === undefined;
}
