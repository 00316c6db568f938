/** What calls consumed. `inputTokens` leaves out cached ones. A cost that no agent reported is null. */
export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  costUsd: number | null;
  /** Calls whose cost is missing from `costUsd`. */
  unpricedCalls: number;
}

export interface Budget {
  usd?: number;
  tokens?: number;
  calls?: number;
  time?: number;
}

/** The most that one call may consume. */
export type Allowance = Pick<Budget, 'usd' | 'tokens'>;

export const NO_USAGE: Usage = {
  calls: 0,
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  costUsd: null,
  unpricedCalls: 0,
};

const CACHE_READ_WEIGHT = 0.1;

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    calls: a.calls + b.calls,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    costUsd: a.costUsd === null && b.costUsd === null ? null : (a.costUsd ?? 0) + (b.costUsd ?? 0),
    unpricedCalls: a.unpricedCalls + b.unpricedCalls,
  };
}

/** Tokens as a budget counts them. */
export function weighedTokens(usage: Usage): number {
  const { inputTokens, outputTokens, cacheWriteTokens, cacheReadTokens } = usage;
  return Math.round(inputTokens + outputTokens + cacheWriteTokens + cacheReadTokens * CACHE_READ_WEIGHT);
}
