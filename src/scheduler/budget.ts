// A call's share of the budget is reserved before it starts, so that parallel calls cannot overshoot together.
import { addUsage, type Allowance, type Budget, type Usage, weighedTokens } from '../domain/usage.ts';
import type { AgentRef } from '../domain/workflow-policy.ts';
import { raiseAsk } from './asks.ts';
import { describeAmount, parseAmount } from './budget-amounts.ts';
import { renewalOf, usedSinceStart } from './budget-clock.ts';
import type { Measure, RunState, Turn } from './run-state.ts';
import { storyOf, updateStory } from './stories.ts';

interface Call {
  story?: string;
  role: string;
  actor: AgentRef;
}

/** The run's budget, or one story's. */
interface Account {
  story?: string;
  /** As the settings have it, before any raise. */
  configured: Budget;
  budget: Budget;
  used: Record<Measure, number>;
  turns: Turn[];
}

/** `wait` means that calls under way must show what they cost first. */
type Share = number | 'wait' | 'exhausted';

const MEASURES = ['time', 'calls', 'usd', 'tokens'] as const;

/** The call's allowance, or nothing if it must wait. At a ceiling, this raises the ask that offers to lift it. */
export function reserve(run: RunState, call: Call): Allowance | undefined {
  const allowance: Allowance = {};
  for (const account of accountsOf(run, call.story)) {
    for (const measure of MEASURES) {
      const share = shareOf(run, account, measure, call);
      if (share === 'exhausted') askToRaise(run, account, measure, call);
      if (typeof share !== 'number') return undefined;
      if (share < Infinity && (measure === 'usd' || measure === 'tokens')) {
        allowance[measure] = Math.min(share, allowance[measure] ?? Infinity);
      }
    }
  }
  return allowance;
}

export function recordUsage(run: RunState, story: string | undefined, usage: Usage): void {
  run.usage = addUsage(run.usage, usage);
  if (story === undefined || usage.calls === 0) return;
  const { spent } = storyOf(run, story);
  const usd = usage.costUsd === null ? spent.usd : (spent.usd ?? 0) + usage.costUsd;
  updateStory(run, story, {
    spent: { calls: spent.calls + usage.calls, tokens: spent.tokens + weighedTokens(usage), usd },
  });
}

/** Remembers what a whole call costs, as the estimate for the next of its kind. */
export function learnCost(run: RunState, call: Call, usage: Usage): void {
  const before = run.dearest[kindOf(call)];
  run.dearest[kindOf(call)] = {
    calls: 1,
    tokens: Math.max(weighedTokens(usage), before?.tokens ?? 0),
    usd: Math.max(usage.costUsd ?? 0, before?.usd ?? 0),
  };
}

/** Whether the agent has made a call without a fault in this run, in any role. */
export function hasMadeCall(run: RunState, { key }: AgentRef): boolean {
  return Object.keys(run.dearest).some((kind) => kind.startsWith(`${key} `));
}

/** Sets the ceiling that a person names, or adds the configured amount again. Gives the reason if it cannot. */
export function raiseBudget(
  run: RunState,
  measure: Measure,
  story?: string,
  answer?: string,
): string | undefined {
  const account = story === undefined ? runAccount(run) : storyAccount(run, story);
  const reached = Math.max(account.budget[measure] ?? 0, account.used[measure]);
  const ceiling =
    answer === undefined ? reached + (account.configured[measure] ?? 0) : parseAmount(measure, answer);
  if (!(ceiling > reached))
    return `the answer must be a new ceiling above ${describeAmount(measure, reached)}`;
  const budget = { ...account.budget, [measure]: ceiling };
  if (story === undefined) run.budget = budget;
  else updateStory(run, story, { budget });
  return undefined;
}

function shareOf(run: RunState, account: Account, measure: Measure, call: Call): Share {
  const ceiling = account.budget[measure];
  if (ceiling === undefined) return Infinity;
  const unspent = rounded(ceiling - account.used[measure]);
  if (unspent <= 0) return 'exhausted';
  if (measure === 'time') return Infinity;
  if (measure === 'calls') return unspent > account.turns.length ? 1 : 'wait';

  const estimate = estimateOf(run, call, measure);
  // This measure cannot bind an agent that does not report it.
  if (estimate === 0 && !call.actor.cappable) return Infinity;
  const free = rounded(account.turns.reduce((left, turn) => left - turn.reserved[measure], unspent));
  if (free <= 0 || free < (estimate ?? 0)) {
    if (free < unspent) return 'wait';
    return call.actor.cappable ? free : 'exhausted';
  }
  // Nothing bounds a call that cannot be stopped and whose cost cannot be foreseen, so only one runs at a time.
  const isUnbounded = (other: Call): boolean =>
    !other.actor.cappable && estimateOf(run, other, measure) === undefined;
  if (isUnbounded(call) && account.turns.some(isUnbounded)) return 'wait';
  const rivals = account.story === undefined ? run.policy.concurrency - run.turns.length : 1;
  return Math.max(free / Math.max(rivals, 1), estimate ?? 0);
}

function askToRaise(run: RunState, account: Account, measure: Measure, call: Call): void {
  const { story } = account;
  if (run.asks.some((ask) => ask.kind === 'budget' && ask.story === story)) return;
  const amount = (value: number): string => describeAmount(measure, value);
  const [used, ceiling] = [account.used[measure], account.budget[measure] ?? 0];
  const estimate = measure === 'usd' || measure === 'tokens' ? estimateOf(run, call, measure) : undefined;
  const more = account.configured[measure] ?? 0;
  const renewal = story === undefined ? renewalOf(run) : undefined;
  const text = [
    `${story ?? 'The run'} has used ${amount(used)} of its budget of ${amount(ceiling)}`,
    estimate && used < ceiling ? `, and its next ${call.role} call may take ${amount(estimate)}.` : '.',
    renewal === undefined
      ? ''
      : ` It goes on by itself at ${new Date(renewal).toISOString()}, with a new day's budget.`,
  ].join('');
  const choices = {
    ...(more > 0 && { approve: `allow ${amount(more)} more` }),
    answer: `set a new ceiling, such as "${amount(2 * Math.max(used, ceiling) || 10)}"`,
    reject: story === undefined ? 'start no more calls, and end the run' : 'park the story',
  };
  raiseAsk(run, { kind: 'budget', text, choices }, { kind: 'budget', measure }, story);
}

function estimateOf(run: RunState, call: Call, measure: 'usd' | 'tokens'): number | undefined {
  return run.dearest[kindOf(call)]?.[measure] ?? undefined;
}

function accountsOf(run: RunState, story: string | undefined): Account[] {
  return story === undefined ? [runAccount(run)] : [runAccount(run), storyAccount(run, story)];
}

function runAccount(run: RunState): Account {
  const { policy, budget, budgetPeriod, turns } = run;
  const used = usedSinceStart(run);
  for (const measure of MEASURES) used[measure] -= budgetPeriod.used[measure];
  return { configured: policy.budget, budget, used, turns };
}

function storyAccount(run: RunState, story: string): Account {
  const configured = run.policy.budget.story;
  const { budget = configured, spent, startedAt = run.now, waited = 0 } = storyOf(run, story);
  const turns = run.turns.filter((turn) => turn.story === story);
  const used = { ...spent, usd: spent.usd ?? 0, time: run.now - startedAt - waited };
  return { story, configured, budget, used, turns };
}

function kindOf({ actor, role }: Call): string {
  return `${actor.key} ${role}`;
}

/** Three calls of $0.10 must fit into $0.30, which in binary they do not. */
function rounded(amount: number): number {
  return Math.round(amount * 1e9) / 1e9;
}
