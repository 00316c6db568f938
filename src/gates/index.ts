import type { FailureKind, Rejection } from '../domain/evidence.ts';
import { conflictMarkers } from './diff/conflict-markers.ts';
import { droppedLines } from './diff/dropped-lines.ts';
import { hugeFiles } from './diff/huge-files.ts';
import { noChange } from './diff/no-change.ts';
import { protectedPaths } from './diff/protected-paths.ts';
import { scope } from './diff/scope.ts';
import { secrets } from './diff/secrets.ts';
import { silencedTests } from './diff/silenced-tests.ts';
import { flagsFor, notesFor } from './notes.ts';
import type { Proof, ProofRequest } from './proof.ts';
import { baseJudges } from './trials/base-judges.ts';
import { baseTests } from './trials/base-tests.ts';
import { greenChecks } from './trials/green-checks.ts';
import { reproduce } from './trials/reproduce.ts';
import { examine, type Submission } from './submission.ts';

export { checksFor, rejectionOf } from './checks.ts';
export { ruleOutMissingProgram } from './missing-programs.ts';

type Verdict = Rejection | undefined;

/** In order: those that read the diff, and then those that run commands. */
const GATES: [FailureKind, (submission: Submission) => Verdict | Promise<Verdict>][] = [
  ['no-change', noChange],
  ['scope', scope],
  ['protected', protectedPaths],
  ['secret', secrets],
  ['conflict-markers', conflictMarkers],
  ['huge-file', hugeFiles],
  ['tests', silencedTests],
  ['dropped-lines', droppedLines],
  ['check', greenChecks],
  ['tests', baseTests],
  ['reproduce', reproduce],
  ['tests', baseJudges],
];

/** Decides, with no model, whether a story's work may go on to QA. It stops at the first gate that says no. */
export async function prove(request: ProofRequest): Promise<Proof> {
  const submission = await examine(request);
  const { evidence, waived } = submission;
  evidence.flags.push(...flagsFor(submission));

  for (const [kind, gate] of GATES) {
    if (waived.some((name) => name === kind)) continue;
    const rejection = await gate(submission);
    if (rejection) return { ...evidence, rejection };
  }
  if (request.wantsNotes) evidence.notes.push(...(await notesFor(submission)));
  return evidence;
}
