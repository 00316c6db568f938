import type { FailureKind, Rejection } from '../domain/evidence.ts';
import { bounded, fenced, inline, oneLine } from '../domain/text.ts';

const MAX_ITEMS = 40;
const MAX_OUTPUT = 12_000;

/** What a gate found, and what the agent should do about it. */
interface Objection {
  problem: string;
  instances: string[];
  remedy: string;
  /** Markdown: a command's output, a diff. */
  evidence?: string;
}

export function rejectionFor(
  kind: FailureKind,
  { problem, instances, remedy, evidence }: Objection,
): Rejection {
  const list = bounded(instances, MAX_ITEMS).map((instance) => `- ${instance}`);
  return {
    kind,
    summary: oneLine(`${problem}: ${inline(instances, 3)}`),
    detail: [`${problem}:`, list.join('\n'), remedy, evidence].filter(Boolean).join('\n\n'),
  };
}

/** For a gate that lists what it objects to, and passes if the list is empty. */
export function rejectionIfAny(kind: FailureKind, objection: Objection): Rejection | undefined {
  return objection.instances.length > 0 ? rejectionFor(kind, objection) : undefined;
}

export function outputBlock(output: string): string {
  return output.trim() ? fenced(output.slice(-MAX_OUTPUT)) : 'It printed nothing.';
}

export function commandBlock({ command, output }: { command: string; output: string }): string {
  return outputBlock(`$ ${command}\n${output}`);
}
