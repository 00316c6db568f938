import type { Rejection } from '../../domain/evidence.ts';
import type { SourceLine } from '../../domain/test-results.ts';
import { bullets, count, inline, oneLine, type TextEdit, withEdits } from '../../domain/text.ts';
import { codeFiles } from '../gate-input.ts';
import { runTests, type TestRun, withBuilds } from '../results/test-runs.ts';
import { canMutate, mutableLines } from '../source/mutate.ts';
import { commitWith } from '../test-changes/swap-tests.ts';
import { type BreakingInput, meantToFail } from './breaking-input.ts';
import { isPermitted, rejectTests, type TestFinding } from './findings.ts';
import { runsToRepeat } from './mutant-checks.ts';
import { filesWithNewTests, type MutantOutcome, outcomeOfMutant } from './mutant-outcomes.ts';

interface Target extends SourceLine {
  /** The whole file. */
  source: string;
  mutants: TextEdit[];
  /** Of each mutant that was tried. */
  outcomes: MutantOutcome[];
}

const MOST_SHOWN = 10;
const REMEDY =
  'Make the new tests call the new code and assert what it gives, so that they fail when it is wrong. ' +
  'If the story asks only for a smoke test, leave it: a fresh planner, or else a person, will then decide.';

/** Breaks the lines that the story adds, one at a time. Its new tests must notice at least one. */
export async function mutants(input: BreakingInput): Promise<Rejection | undefined> {
  const { evidence } = input;
  const targets = await targetsOf(input);
  if (targets.length === 0) return undefined;
  const usual = runsToRepeat(input);
  if (usual.size === 0) return undefined;

  const withNewTests = filesWithNewTests(input, [...usual.values()]);
  const isComplete = await tryMutants(input, targets, usual, withNewTests.length > 0);
  const untested = targets.filter((target) => !isNoticed(target) && target.outcomes.includes('unnoticed'));
  if (untested.length > 0 || targets.some(isNoticed))
    evidence.untested = untested.map(({ file, line }) => ({ file, line }));
  evidence.notMeasured.push(...notTried(targets, isComplete));

  if (!isComplete || untested.length === 0 || ownTestsNoticed(targets)) return undefined;
  const all = withNewTests.map((file): TestFinding => ({ file, text: file, needs: 'excuse' }));
  // The finding is about them all together, so one excuse answers it.
  const excused = all.filter((finding) => isPermitted(input, 'mutants', finding));
  const findings = excused.length > 0 ? excused : all;
  return rejectTests(input, 'mutants', {
    problem: "These files' new tests pass however the story's code is broken",
    findings,
    remedy: REMEDY,
    evidence: `No test noticed these changes:\n\n${bullets(untested.slice(0, MOST_SHOWN).map(describeMutant))}`,
  });
}

async function targetsOf(input: BreakingInput): Promise<Target[]> {
  const { change, evidence } = input;
  const moved = new Set(change.files.flatMap(({ removed }) => removed.map((text) => text.trim())));
  const files = codeFiles(input).filter(({ added }) => added.length > 0);
  const targets: Target[] = [];
  for (const { path: file, added } of files.filter(({ path }) => canMutate(path))) {
    const source = String(await change.after(file));
    const lines = added.filter(({ text }) => !moved.has(text.trim())).map(({ line }) => line);
    for (const mutable of mutableLines(file, source, lines))
      targets.push({ ...mutable, file, source, outcomes: [] });
  }
  const foreign = files.map(({ path }) => path).filter((path) => !canMutate(path));
  if (foreign.length > 0)
    evidence.notMeasured.push(`Tidemill makes no mutants in the language of ${inline(foreign)}.`);
  else if (targets.length === 0) evidence.untested = [];
  if (targets.length === 0 && foreign.length < files.length)
    evidence.notMeasured.push(
      'No mutants were tried, since no new line has an operator or a value to change.',
    );
  return targets;
}

/** Gives every line one mutant before any gets a second, and says whether all were tried. */
async function tryMutants(
  input: BreakingInput,
  targets: Target[],
  usual: Map<TestRun, TestRun>,
  hasOwnTests: boolean,
): Promise<boolean> {
  const { budget } = input;
  const queue = [...targets];
  for (const [number, target] of queue.entries()) {
    const mutant = target.mutants[target.outcomes.length];
    // An old test's notice settles the line, but not whether the story's own tests can notice anything.
    if (!mutant || (isNoticed(target) && (!hasOwnTests || ownTestsNoticed(targets)))) continue;
    if (budget.costOf([...usual.values()]) > budget.leftMs) return false;
    const commands = withBuilds(input.runs, (run) => {
      const repeated = usual.get(run);
      return repeated && meantToFail(repeated.check, repeated);
    }).map((command) => ({
      ...command,
      retries: 0,
      timeout: Math.ceil(Math.min(command.timeout, budget.leftMs)),
    }));
    const content = new Map([[target.file, Buffer.from(withEdits(target.source, [mutant]))]]);
    const commit = await commitWith(input, input.stacked, content, 'With one line broken');
    const runs = await budget.spend(() =>
      runTests(input, `mutant-${number + 1}`, commit, commands, { keepsBuild: true }),
    );
    if (budget.leftMs <= 0 && runs.some(({ result }) => result.verdict === 'timeout')) return false;
    target.outcomes.push(outcomeOfMutant(input, runs, [...usual.values()]));
    queue.push(target);
  }
  return true;
}

function isNoticed({ outcomes }: Target): boolean {
  return outcomes.includes('noticed') || outcomes.includes('noticed-by-others');
}

function ownTestsNoticed(targets: Target[]): boolean {
  return targets.some(({ outcomes }) => outcomes.includes('noticed'));
}

function notTried(targets: Target[], isComplete: boolean): string[] {
  const untried = targets.filter(({ outcomes }) => outcomes.length === 0);
  const unrunnable = targets.filter(
    ({ outcomes }) => outcomes.length > 0 && outcomes.every((each) => each === 'unrunnable'),
  );
  const left =
    untried.length > 0
      ? `${count(untried.length, 'line')} of ${targets.length} had a mutant: ${placesOf(untried)}`
      : 'every mutant was tried';
  return [
    ...(isComplete ? [] : [`proof.time ran out before ${left}.`]),
    ...(unrunnable.length > 0
      ? [`No mutant of these lines could be built and run: ${placesOf(unrunnable)}.`]
      : []),
  ];
}

function placesOf(lines: SourceLine[]): string {
  return inline(lines.map(({ file, line }) => `${file}:${line}`));
}

function describeMutant({ file, line, source, mutants, outcomes }: Target): string {
  const mutant = mutants[outcomes.indexOf('unnoticed')];
  const broken = withEdits(source, mutant ? [mutant] : []).split('\n')[line - 1] ?? '';
  return `${file}:${line}, as \`${oneLine(broken)}\``;
}
