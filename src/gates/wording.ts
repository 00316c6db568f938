import type { FailureKind, Rejection } from '../domain/evidence.ts';
import { fenced, oneLine } from '../domain/text.ts';

const MAX_ITEMS = 40;
const MAX_OUTPUT = 12_000;

/** What a gate found, and what the agent should do about it. */
export interface Objection {
  problem: string;
  instances: string[];
  remedy: string;
  /** Markdown: a command's output, a diff. */
  evidence?: string;
}

export function reject(kind: FailureKind, { problem, instances, remedy, evidence }: Objection): Rejection {
  const list = bounded(instances, MAX_ITEMS).map((instance) => `- ${instance}`);
  return {
    kind,
    summary: oneLine(`${problem}: ${inline(instances, 3)}`),
    detail: [`${problem}:`, list.join('\n'), remedy, evidence].filter(Boolean).join('\n\n'),
  };
}

export function inline(items: string[], limit = 10): string {
  return bounded(items, limit).join(', ');
}

export function excerpt(output: string): string {
  return output.trim() ? fenced(output.slice(-MAX_OUTPUT)) : 'It printed nothing.';
}

function bounded(items: string[], limit: number): string[] {
  const shown = items.slice(0, limit).map((item) => oneLine(item));
  return items.length > limit ? [...shown, `and ${items.length - limit} more`] : shown;
}
