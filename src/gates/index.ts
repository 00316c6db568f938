import type { FailureKind, Rejection } from '../domain/evidence.ts';
import { checksFor } from './select-checks.ts';
import { baseCheckers } from './commands/base-checkers.ts';
import { baseTests } from './commands/base-tests.ts';
import { greenChecks } from './commands/green-checks.ts';
import { reproduce } from './commands/reproduce.ts';
import { conflictMarkers } from './diff/conflict-markers.ts';
import { droppedLines } from './diff/dropped-lines.ts';
import { hugeFiles } from './diff/huge-files.ts';
import { noChange } from './diff/no-change.ts';
import { protectedPaths } from './diff/protected-paths.ts';
import { scope } from './diff/scope.ts';
import { secrets } from './diff/secrets.ts';
import { silencedTests } from './diff/silenced-tests.ts';
import type { GateInput, Proof, ProofRequest } from './gate-input.ts';
import { flagsFor, notesFor } from './notes-for-qa.ts';
import { findTestChanges } from './test-changes/find-changes.ts';

export { checksFor, rejectionOf, rejectionOfFailure } from './select-checks.ts';

type Verdict = Rejection | undefined;

/** In order: those that read the diff, and then those that run commands. */
const GATES: [FailureKind, (input: GateInput) => Verdict | Promise<Verdict>][] = [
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
  ['tests', baseCheckers],
];

/** Decides, with no model, whether a story's work may go on to QA. It stops at the first gate that says no. */
export async function prove(request: ProofRequest): Promise<Proof> {
  const input = await gateInputOf(request);
  const { evidence, waived } = input;
  evidence.flags.push(...flagsFor(input));

  for (const [kind, gate] of GATES) {
    if (waived.some((name) => name === kind)) continue;
    const rejection = await gate(input);
    if (rejection) return { ...evidence, rejection };
  }
  if (request.wantsNotes) evidence.notes.push(...(await notesFor(input)));
  return evidence;
}

async function gateInputOf(request: ProofRequest): Promise<GateInput> {
  const { commits, work, stacked, settings, story } = request;
  const [change, stackedPaths, listing] = await Promise.all([
    commits.change(work.base, work.commit),
    commits.changedPaths(work.base, stacked),
    commits.listFiles(work.base),
  ]);
  const baseFiles = new Set(listing.map(({ path }) => path));
  const configured = checksFor(settings, stackedPaths, []);
  const own = new Set([...story.criteria.flatMap(({ check }) => check ?? []), ...story.reproduce]);
  const ownCommands = [...own].filter((command) => !configured.some(({ run }) => run === command));
  const evidence = { checks: [], notes: [], flags: [] };
  const input = { ...request, change, stackedPaths, baseFiles, configured, ownCommands, evidence };
  return { ...input, testChanges: await findTestChanges(input) };
}
