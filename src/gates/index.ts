import type { FailureKind, Rejection } from '../domain/evidence.ts';
import { checksFor } from './select-checks.ts';
import { greenChecks } from './commands/green-checks.ts';
import { reproduce } from './commands/reproduce.ts';
import { conflictMarkers } from './diff/conflict-markers.ts';
import { droppedLines } from './diff/dropped-lines.ts';
import { hugeFiles } from './diff/huge-files.ts';
import { noChange } from './diff/no-change.ts';
import { protectedPaths } from './diff/protected-paths.ts';
import { scope } from './diff/scope.ts';
import { secrets } from './diff/secrets.ts';
import type { GateInput, Proof, ProofRequest } from './gate-input.ts';
import { flagsFor, notesFor } from './notes-for-qa.ts';
import { measureTests } from './results/measure-tests.ts';
import { findTestsConcerned } from './results/tests-concerned.ts';
import { SideRuns } from './side-runs.ts';
import { findTestChanges } from './test-changes/find-changes.ts';
import { baseCheckers } from './tests/base-checkers.ts';
import { baseHelpers } from './tests/base-helpers.ts';
import { baseTests } from './tests/base-tests.ts';
import { ProofBudget } from './tests/breaking-input.ts';
import { canary } from './tests/canary.ts';
import { mutants } from './tests/mutants.ts';
import { removedTests } from './tests/removed-tests.ts';
import { unrunTests } from './tests/unrun-tests.ts';

export { rejectionOf, rejectionOfFailure } from './check-rejections.ts';
export { checksFor } from './select-checks.ts';

type GateFunction<Input> = (input: Input) => Rejection | undefined | Promise<Rejection | undefined>;

/** In order: those that read the diff, and then those that run commands. */
const GATES: [FailureKind, GateFunction<GateInput>][] = [
  ['no-change', noChange],
  ['scope', scope],
  ['protected', protectedPaths],
  ['secret', secrets],
  ['conflict-markers', conflictMarkers],
  ['huge-file', hugeFiles],
  ['dropped-lines', droppedLines],
  ['check', greenChecks],
  ['reproduce', reproduce],
];

/** Decides, with no model, whether a story's work may go on to QA. It stops at the first gate that says no. */
export async function prove(request: ProofRequest): Promise<Proof> {
  const input = await gateInputOf(request);
  const { evidence, waived } = input;
  evidence.flags.push(...flagsFor(input));
  const gates = GATES.flatMap(([kind, gate]) => (waived.some((name) => name === kind) ? [] : gate));
  const rejection = (await firstRejection(input, gates)) ?? (await proveTests(input));
  return { ...evidence, rejection };
}

/** The parts of the `tests` gate: which tests ran, and then whether they can fail. */
async function proveTests(green: GateInput): Promise<Rejection | undefined> {
  const measured = await measureTests(green);
  const weakened = await firstRejection(measured, [
    removedTests,
    unrunTests,
    baseTests,
    baseHelpers,
    baseCheckers,
  ]);
  if (weakened) return weakened;

  const { settings, evidence, wantsNotes } = measured;
  const input = {
    ...measured,
    concerned: await findTestsConcerned(measured),
    budget: new ProofBudget(settings.proof.time, measured.sideRuns.aloneMs),
  };
  const isOff = settings.proof.time === 0;
  if (isOff) evidence.notMeasured.push('The canary and the mutants are switched off by proof.time.');
  const idle = await firstRejection(input, isOff ? [] : [canary, mutants]);
  if (!idle && wantsNotes) evidence.notes.push(...(await notesFor(input)));
  return idle;
}

async function firstRejection<Input>(
  input: Input,
  gates: GateFunction<Input>[],
): Promise<Rejection | undefined> {
  for (const gate of gates) {
    const rejection = await gate(input);
    if (rejection) return rejection;
  }
  return undefined;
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
  const evidence = { checks: [], notes: [], flags: [], notMeasured: [] };
  const sideRuns = new SideRuns(request.runner, { settings, evidence });
  const input = {
    ...request,
    runner: sideRuns.runner,
    sideRuns,
    change,
    stackedPaths,
    baseFiles,
    configured,
    ownCommands,
    evidence,
  };
  return { ...input, ...(await findTestChanges(input)) };
}
