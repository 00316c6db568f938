import type { TestGate } from '../../domain/evidence.ts';
import { normalisePath } from '../../domain/path-patterns.ts';
import { allowedBy, type ProofRequest } from '../gate-input.ts';

/** Leave to change the tests in one file. */
export interface Permission {
  why: string;
  /** Whether tests and assertions may go too. */
  removes: boolean;
  /** The gates whose findings a fresh planner has seen and excused. */
  excuses: TestGate[];
}

export function permissionFor({ story, changesTests }: ProofRequest, path: string): Permission | undefined {
  const names = [path, testOfSnapshot(path)];
  const declared = changesTests.filter(({ file }) => names.includes(normalisePath(file)));
  const excuses = declared.flatMap((each) => each.excuses ?? []);
  if (names.some(allowedBy(story))) return { why: 'the story allows it', removes: true, excuses };
  const last = declared.at(-1);
  if (!last) return undefined;
  const why = `${last.excuses ? 'a fresh planner agreed' : 'the plan declared it'}: ${last.why}`;
  return { why, removes: declared.some(({ removes }) => removes), excuses };
}

/** A snapshot goes with the test that it is named after. */
function testOfSnapshot(path: string): string {
  return path.replace('__snapshots__/', '').replace(/\.snap(shot)?$/, '');
}
