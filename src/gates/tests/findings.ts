// What the test gates object to, and who can let it through.
import type { ChangedFile } from '../../domain/code-change.ts';
import type { Rejection, TestGate } from '../../domain/evidence.ts';
import { fenced, oneLine } from '../../domain/text.ts';
import type { GateInput } from '../gate-input.ts';
import { rejectionFor } from '../rejections.ts';
import { excuseFor, permissionFor } from '../test-changes/permissions.ts';

export interface TestFinding {
  file: string;
  text: string;
  /** The least that lets it through. A person can always. */
  needs: 'declaration' | 'removes' | 'removes-or-excuse' | 'excuse' | 'person';
}

interface TestObjection {
  problem: string;
  findings: TestFinding[];
  remedy?: string;
  /** Markdown. */
  evidence?: string;
}

const MAX_DIFF_BYTES = 12_000;
const MAX_DIFF_FILES = 100;

const RESTORE_TESTS =
  'Put the existing tests, and whatever runs them, back as they were, and make the code pass them. ' +
  'You may add tests. If the story really makes an old expectation wrong, keep your change: ' +
  'a fresh planner, or else a person, will then decide.';

export function undeclaredChange({ path, status }: ChangedFile): TestFinding {
  return { file: path, text: `${path} (${status})`, needs: 'declaration' };
}

export function isPermitted(input: GateInput, gate: TestGate, { file, needs }: TestFinding): boolean {
  const permission = permissionFor(input, file);
  const isExcused = excuseFor(input, file, gate) !== undefined;
  // Leave to edit a file is no leave to stop its tests from somewhere else.
  const removes =
    permission?.removes === true && (isExcused || input.change.files.some(({ path }) => path === file));
  const suffices = {
    declaration: permission !== undefined,
    removes,
    'removes-or-excuse': removes || isExcused,
    excuse: isExcused,
    person: false,
  };
  return suffices[needs];
}

/** Rejects the work for the findings that nobody has let through, and shows the test diff. */
export async function rejectTests(
  input: GateInput,
  gate: TestGate,
  objection: TestObjection,
): Promise<Rejection | undefined> {
  const { commits, work, testChanges, waived } = input;
  const { problem, remedy = RESTORE_TESTS } = objection;
  const findings = objection.findings.filter((finding) => !isPermitted(input, gate, finding));
  for (const { file, text, needs } of objection.findings) {
    const why = needs === 'excuse' ? excuseFor(input, file, gate) : undefined;
    if (why !== undefined)
      input.evidence.flags.push(oneLine(`${problem}: ${text}; a fresh planner agreed: ${why}`, 400));
  }
  if (findings.length === 0) return undefined;
  const paths = [...new Set([...findings.map(({ file }) => file), ...testChanges.map(({ path }) => path)])];
  const changed = paths.filter((path) => input.change.files.some((file) => file.path === path));
  const diff =
    changed.length > 0 &&
    (await commits.patch(work.base, work.commit, {
      paths: changed.slice(0, MAX_DIFF_FILES),
      maxBytes: MAX_DIFF_BYTES,
    }));
  const evidence = [objection.evidence, diff && `The test diff:\n\n${fenced(diff, 'diff')}`]
    .filter(Boolean)
    .join('\n\n');
  const rejection = rejectionFor('tests', {
    problem,
    remedy,
    evidence,
    instances: findings.map(({ text }) => text),
  });
  // An ask of the first release named no part of the gate.
  if (!waived.includes(gate) && !waived.includes('tests')) return { ...rejection, gate };
  input.evidence.flags.push(`A person waived this finding of the tests gate. ${rejection.summary}`);
  return undefined;
}
