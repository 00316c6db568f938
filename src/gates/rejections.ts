import type { FailureKind, Rejection } from '../domain/evidence.ts';
import { fenced, oneLine } from '../domain/text.ts';
import type { GateInput } from './gate-input.ts';

const MAX_ITEMS = 40;
const MAX_OUTPUT = 12_000;
const MAX_DIFF_BYTES = 12_000;
const MAX_DIFF_FILES = 100;

const RESTORE_TESTS =
  'Put the existing tests, and whatever runs them, back as they were, and make the code pass them. ' +
  'You may add tests. If the story really makes an old expectation wrong, keep your change and say ' +
  'why: a person will then decide.';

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

/** A rejection with the test diff, which a person needs if it comes to them. */
export async function rejectTests(
  { commits, work, testChanges }: GateInput,
  objection: Omit<Objection, 'remedy'>,
): Promise<Rejection> {
  const paths = testChanges.slice(0, MAX_DIFF_FILES).map(({ path }) => path);
  const diff = await commits.patch(work.base, work.commit, { paths, maxBytes: MAX_DIFF_BYTES });
  const evidence = [objection.evidence, 'The test diff:', fenced(diff, 'diff')].filter(Boolean).join('\n\n');
  return rejectionFor('tests', { ...objection, remedy: RESTORE_TESTS, evidence });
}

export function inline(items: string[], limit = 10): string {
  return bounded(items, limit).join(', ');
}

export function outputBlock(output: string): string {
  return output.trim() ? fenced(output.slice(-MAX_OUTPUT)) : 'It printed nothing.';
}

export function commandBlock({ command, output }: { command: string; output: string }): string {
  return outputBlock(`$ ${command}\n${output}`);
}

function bounded(items: string[], limit: number): string[] {
  const shown = items.slice(0, limit).map((item) => oneLine(item));
  return items.length > limit ? [...shown, `and ${items.length - limit} more`] : shown;
}
