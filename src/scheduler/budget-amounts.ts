// Amounts of a budget as people read and type them. What one function writes, the other reads.
import parseDuration from 'parse-duration';
import type { Measure } from './run-state.ts';

const AMOUNT = /^\$?\s*(\d+(?:,\d{3})*(?:\.\d+)?)\s*([km])?\s*(?:usd|dollars?|tokens?|calls?)?$/i;
const FACTORS: Record<string, number | undefined> = { k: 1e3, m: 1e6 };

export function describeAmount(measure: Measure, amount: number): string {
  if (measure === 'usd') return `$${amount.toFixed(2)}`;
  if (measure !== 'time') return `${amount} ${amount === 1 ? measure.slice(0, -1) : measure}`;
  const [unit, length] =
    amount >= 3_600_000 ? ['h', 3_600_000] : amount >= 60_000 ? ['m', 60_000] : ['s', 1000];
  return `${Number((amount / length).toFixed(1))}${unit}`;
}

/** NaN for anything that is not plainly an amount. */
export function parseAmount(measure: Measure, text: string): number {
  if (measure === 'time')
    return /^(\s*\d+(\.\d+)?\s*[a-z]+)+\s*$/i.test(text) ? (parseDuration(text) ?? NaN) : NaN;
  const [, digits, suffix = ''] = AMOUNT.exec(text.trim()) ?? [];
  const amount = Number(digits?.replaceAll(',', '')) * (FACTORS[suffix.toLowerCase()] ?? 1);
  if (!Number.isFinite(amount)) return NaN;
  return measure === 'usd' ? amount : Math.floor(amount);
}
