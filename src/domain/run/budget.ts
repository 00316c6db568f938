// A call's share of the budget is reserved before it starts, so that parallel calls cannot overshoot together.
import parseDuration from 'parse-duration';
import type { Actor } from '../policy.ts';
import { addUsage, type Allowance, type Budget, type Usage, weighedTokens } from '../usage.ts';
import { raiseAsk } from './asks.ts';
import type { Measure, RunState, Spent, Turn } from './state.ts';
import { storyOf, updateStory } from './stories.ts';

interface Call {
  story?: string;
  role: string;
  actor: Actor;
}

/** The run's budget, or one story's. */
interface Account {
  story?: string;
  budget: Budget;
  spent: Spent;
  since: number;
  turns: Turn[];
}

/** `wait` means that calls under way must show what they cost first. */
type Share = number | 'wait' | 'exhausted';

/** The call's allowance, or nothing if it must wait. At a ceiling, this raises the ask that offers to lift it. */
export function reserve(run: RunState, call: Call): Allowance | undefined {
  const allowance: Allowance = {};
  for (const account of accountsOf(run, call.story)) {
    for (const measure of ['time', 'calls', 'usd', 'tokens'] as const) {
      const share = shareOf(run, account, measure, call);
      if (share === 'exhausted') askToRaise(run, account, measure);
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

/** Sets the ceiling that a person names, or adds the configured amount again. Gives the reason if it cannot. */
export function raiseBudget(
  run: RunState,
  measure: Measure,
  story?: string,
  answer?: string,
): string | undefined {
  const account = story === undefined ? runAccount(run) : storyAccount(run, story);
  const configured = (story === undefined ? run.policy.budget : run.policy.budget.story)[measure] ?? 0;
  const reached = Math.max(account.budget[measure] ?? 0, usedOf(run, account, measure));
  const ceiling = answer === undefined ? reached + configured : parseAmount(measure, answer);
  if (!(ceiling > (account.budget[measure] ?? 0))) {
    return `the answer must be a new ceiling above ${describe(measure, account.budget[measure] ?? 0)}`;
  }
  const budget = { ...account.budget, [measure]: ceiling };
  if (story === undefined) run.budget = budget;
  else updateStory(run, story, { budget });
  return undefined;
}

function shareOf(run: RunState, account: Account, measure: Measure, call: Call): Share {
  const ceiling = account.budget[measure];
  if (ceiling === undefined) return Infinity;
  const unspent = ceiling - usedOf(run, account, measure);
  if (unspent <= 0) return 'exhausted';
  if (measure === 'time') return Infinity;
  if (measure === 'calls') return unspent > account.turns.length ? 1 : 'wait';

  const estimate = run.dearest[kindOf(call)]?.[measure] ?? undefined;
  // This measure cannot bind an agent that does not report it.
  if (estimate === 0) return Infinity;
  const free = account.turns.reduce((left, turn) => left - turn.reserved[measure], unspent);
  const alone = account.turns.every((turn) => turn.reserved[measure] === 0);
  if (free < (estimate ?? 0) || free <= 0) {
    if (!alone) return 'wait';
    return call.actor.cappable ? free : 'exhausted';
  }
  // A call that cannot be stopped at its share runs alone until the cost of its kind is known.
  const untried = estimate === undefined && !call.actor.cappable;
  if (untried && account.turns.some((turn) => kindOf(turn) === kindOf(call))) return 'wait';
  const rivals = account.story === undefined ? run.policy.concurrency - run.turns.length : 1;
  return Math.max(free / Math.max(rivals, 1), estimate ?? 0);
}

function askToRaise(run: RunState, { story, budget }: Account, measure: Measure): void {
  if (run.asks.some((ask) => ask.kind === 'budget' && ask.story === story)) return;
  const configured = (story === undefined ? run.policy.budget : run.policy.budget.story)[measure] ?? 0;
  const text = `${story ?? 'The run'} has reached its budget of ${describe(measure, budget[measure] ?? 0)}.`;
  const choices = {
    approve: `allow ${describe(measure, configured)} more`,
    answer: `set a new ceiling, such as ${measure === 'time' ? '12h' : 2 * (budget[measure] ?? 0)}`,
    reject: story === undefined ? 'start no more calls, and end the run' : 'park the story',
  };
  raiseAsk(run, { kind: 'budget', text, choices }, { kind: 'budget', measure }, story);
}

function accountsOf(run: RunState, story: string | undefined): Account[] {
  return story === undefined ? [runAccount(run)] : [runAccount(run), storyAccount(run, story)];
}

function runAccount({ budget, usage, startedAt, turns }: RunState): Account {
  return {
    budget,
    spent: { calls: usage.calls, tokens: weighedTokens(usage), usd: usage.costUsd },
    since: startedAt,
    turns,
  };
}

function storyAccount(run: RunState, story: string): Account {
  const { budget = run.policy.budget.story, spent, startedAt = run.now } = storyOf(run, story);
  return { story, budget, spent, since: startedAt, turns: run.turns.filter((turn) => turn.story === story) };
}

function usedOf(run: RunState, { spent, since }: Account, measure: Measure): number {
  return measure === 'time' ? run.now - since : (spent[measure] ?? 0);
}

function kindOf({ actor, role }: Call): string {
  return `${actor.key} ${role}`;
}

function parseAmount(measure: Measure, answer: string): number {
  if (measure === 'time') return /[a-z]/i.test(answer) ? (parseDuration(answer) ?? NaN) : NaN;
  return Number(/^\$?(\d+(?:\.\d+)?)\s*(?:usd|dollars|tokens|calls)?$/i.exec(answer.trim())?.[1]);
}

function describe(measure: Measure, amount: number): string {
  if (measure === 'usd') return `$${amount.toFixed(2)}`;
  if (measure !== 'time') return `${amount} ${measure}`;
  const [unit, length] =
    amount >= 3_600_000 ? ['h', 3_600_000] : amount >= 60_000 ? ['m', 60_000] : ['s', 1000];
  return `${Number((amount / length).toFixed(1))}${unit}`;
}
