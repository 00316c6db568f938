import * as z from 'zod';
import type { AgentSettings, Price } from '../domain/settings.ts';
import { addUsage, type Allowance, NO_USAGE, type Usage, weighedTokens } from '../domain/usage.ts';

/** Usage as an agent reports it. */
export type ReportedUsage = Omit<Usage, 'calls' | 'unpricedCalls'>;

const TOKEN_KINDS = ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens'] as const;

/** One bad figure does not discard the others. */
export const tokenCount = z.number().nonnegative().max(Number.MAX_SAFE_INTEGER).catch(0);
export const reportedDollars = z.number().nonnegative().nullable().catch(null);

export function sumOf(parts: ReportedUsage[]): ReportedUsage {
  return parts.reduce<Usage>((total, part) => addUsage(total, { ...NO_USAGE, ...part }), NO_USAGE);
}

/** What a running total has gained. One that went down was started afresh. */
export function gainSince(before: ReportedUsage | undefined, total: ReportedUsage): ReportedUsage {
  if (!before || TOKEN_KINDS.some((kind) => total[kind] < before[kind])) return total;
  const gain = { ...total, costUsd: costSince(before, total.costUsd) };
  for (const kind of TOKEN_KINDS) gain[kind] -= before[kind];
  return gain;
}

export function costSince(before: ReportedUsage | undefined, total: number | null): number | null {
  const earlier = before?.costUsd ?? 0;
  return total === null || total < earlier ? total : total - earlier;
}

/** The usage of one call. `prices` supplies a cost that the agent did not report. */
export function pricedUsage(
  spent: ReportedUsage | undefined,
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

function costAt(price: Price, spent: ReportedUsage): number {
  const fresh = spent.inputTokens * price.input + spent.outputTokens * price.output;
  const cached = spent.cacheReadTokens * price.cacheRead + spent.cacheWriteTokens * price.cacheWrite;
  return (fresh + cached) / 1_000_000;
}
