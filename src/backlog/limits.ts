// Each limit is tested before the work that it bounds, so that a huge file is refused at once.
import { Refusal } from '../domain/refusal.ts';

export const MAX_BYTES = 10 * 2 ** 20;

export const LIMITS = {
  lines: 250_000,
  stories: 50_000,
  'open stories': 5000,
  // Stories may repeat a parent's text or a plan, and each may wait for all the others.
  'characters in its stories': 30_000_000,
  dependencies: 2_000_000,
  'JSON tokens': 1_000_000,
  'YAML tokens': 500_000,
};

export type Limit = keyof typeof LIMITS;

export function refuseOver(limit: Limit, amount: number, file?: string): void {
  if (amount <= LIMITS[limit]) return;
  throw new Refusal({
    ...(file && { file }),
    cause: `${file ? 'This file' : 'The backlog'} has more than ${LIMITS[limit].toLocaleString('en')} ${limit}, which is the limit.`,
    remedy: 'Split it into several files, or move finished stories out of it.',
  });
}

export function refuseManyLines(text: string, file: string): void {
  refuseOver('lines', text.split(/\r\n|\r|\n/, LIMITS.lines + 1).length, file);
}
