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

/** What a running total has grown by since it stood at `earlier`. */
export function usageSince(total: Usage, earlier: Usage): Usage {
  const growth = (field: Exclude<keyof Usage, 'costUsd'>): number =>
    Math.max(total[field] - earlier[field], 0);
  return {
    calls: growth('calls'),
    inputTokens: growth('inputTokens'),
    outputTokens: growth('outputTokens'),
    cacheReadTokens: growth('cacheReadTokens'),
    cacheWriteTokens: growth('cacheWriteTokens'),
    costUsd: total.costUsd === null ? null : Math.max(total.costUsd - (earlier.costUsd ?? 0), 0),
    unpricedCalls: growth('unpricedCalls'),
  };
}

/** Tokens as a budget counts them. */
export function weighedTokens(usage: Usage): number {
  const { inputTokens, outputTokens, cacheWriteTokens, cacheReadTokens } = usage;
  return Math.round(inputTokens + outputTokens + cacheWriteTokens + cacheReadTokens * CACHE_READ_WEIGHT);
}
