import type { DeclaredTestChange } from '../../domain/agent-reply.ts';
import type { TestGate } from '../../domain/evidence.ts';
import { normalisePath } from '../../domain/path-patterns.ts';
import { allowedBy, type ProofRequest } from '../gate-input.ts';

/** Leave to change the old tests in one file. */
export interface Permission {
  why: string;
  /** Whether tests and assertions may go too. */
  removes: boolean;
}

/** To excuse a new test says nothing about the old ones beside it. */
const ABOUT_NEW_TESTS: (TestGate | undefined)[] = ['unrun-tests', 'mutants'];

export function permissionFor(request: ProofRequest, path: string): Permission | undefined {
  if ([path, testOfSnapshot(path)].some(allowedBy(request.story)))
    return { why: 'the story allows it', removes: true };
  const declared = declaredFor(request, path).filter(({ excuses }) => !ABOUT_NEW_TESTS.includes(excuses));
  const last = declared.at(-1);
  if (!last) return undefined;
  const why = `${last.excuses ? 'a fresh planner agreed' : 'the plan declared it'}: ${last.why}`;
  return { why, removes: declared.some(({ removes }) => removes) };
}

/** Why a fresh planner that saw this gate's finding has excused the file, if one has. */
export function excuseFor(request: ProofRequest, path: string, gate: TestGate): string | undefined {
  return declaredFor(request, path).findLast(({ excuses }) => excuses === gate)?.why;
}

function declaredFor({ changesTests }: ProofRequest, path: string): DeclaredTestChange[] {
  return changesTests.filter(({ file }) => [path, testOfSnapshot(path)].includes(normalisePath(file)));
}

/** A snapshot goes with the test that it is named after. */
function testOfSnapshot(path: string): string {
  return path.replace('__snapshots__/', '').replace(/\.snap(shot)?$/, '');
}
