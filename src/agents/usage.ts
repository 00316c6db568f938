import { z } from 'zod';
import type { AgentSettings, Price } from '../domain/settings.ts';
import { type Allowance, NO_USAGE, type Usage, weighedTokens } from '../domain/usage.ts';

/** Usage as an agent reports it. */
export type Spent = Omit<Usage, 'calls' | 'unpricedCalls'>;

const TOKEN_KINDS = ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens'] as const;

/** One bad figure does not discard the others. */
export const tokenCount = z.number().nonnegative().max(Number.MAX_SAFE_INTEGER).catch(0);
export const dollars = z.number().nonnegative().nullable().catch(null);

export function sumOf(parts: Spent[]): Spent {
  const total = { ...NO_USAGE };
  for (const part of parts) {
    for (const kind of TOKEN_KINDS) total[kind] += part[kind];
    if (part.costUsd !== null) total.costUsd = (total.costUsd ?? 0) + part.costUsd;
  }
  return total;
}

/** What a running total has gained. One that went down was started afresh. */
export function gainSince(before: Spent | undefined, total: Spent): Spent {
  if (!before || TOKEN_KINDS.some((kind) => total[kind] < before[kind])) return total;
  const gain = { ...total, costUsd: costSince(before, total.costUsd) };
  for (const kind of TOKEN_KINDS) gain[kind] -= before[kind];
  return gain;
}

export function costSince(before: Spent | undefined, total: number | null): number | null {
  const earlier = before?.costUsd ?? 0;
  return total === null || total < earlier ? total : total - earlier;
}

/** The usage of one call. `prices` supplies a cost that the agent did not report. */
export function usageOf(
  spent: Spent | undefined,
  agent: AgentSettings,
  prices: Record<string, Price>,
): Usage {
  const price = prices[agent.model ?? agent.use] ?? prices[agent.use];
  const costUsd = spent?.costUsd ?? (spent && price ? costAt(price, spent) : null);
  return { ...NO_USAGE, ...spent, costUsd, calls: 1, unpricedCalls: costUsd === null ? 1 : 0 };
}

export function exceeds(usage: Usage, { usd = Infinity, tokens = Infinity }: Allowance): boolean {
  return (usage.costUsd ?? 0) > usd || weighedTokens(usage) > tokens;
}

function costAt(price: Price, spent: Spent): number {
  const fresh = spent.inputTokens * price.input + spent.outputTokens * price.output;
  const cached = spent.cacheReadTokens * price.cacheRead + spent.cacheWriteTokens * price.cacheWrite;
  return (fresh + cached) / 1_000_000;
}
