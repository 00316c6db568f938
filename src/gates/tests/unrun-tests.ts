import type { Rejection } from '../../domain/evidence.ts';
import { inline } from '../../domain/text.ts';
import type { MeasuredInput } from '../results/measure-tests.ts';
import { isInSuite, nameOfTest, sourceOfTest, withStatus } from '../results/test-runs.ts';
import { newSkips, type Suite, type Test } from '../source/read-tests.ts';
import { rejectTests, type TestFinding } from './findings.ts';

const FOR_ONE_PLATFORM =
  /^(?!\s*(?:\/\/(?!go:build)|# |\*)).*(?:\.platform\b|\bplatform[.(]|\bos\.name\b|\bGOOS\b|(?:cfg\(|go:build ).*(?:unix|windows|darwin|linux|target_)|\bis_?[wW]in)/;
const PLATFORM_FILE = /_(windows|darwin|linux|\w+bsd|arm64|amd64)_test\.go$/;
const REMEDY =
  'Name and place each new test so that the checks run it, and make it pass. If it is meant to run only ' +
  'elsewhere, such as in CI, leave it: a fresh planner, or else a person, will then decide.';

/** The tests that a story adds must really run. One may be for another platform, as long as some other one ran. */
export async function unrunTests(input: MeasuredInput): Promise<Rejection | undefined> {
  const { suites, added, evidence } = input;
  const someRan = withStatus('passed', added).length > 0;
  const switchedOff = newSkips(suites.before, suites.after).flatMap((skip) =>
    skip.conditional ? [] : skip.tests,
  );

  const reported = added.flatMap((test): TestFinding[] => {
    const source = sourceOfTest(test, suites.after);
    const file = source?.path ?? test.file ?? test.group ?? '';
    const isOff = source !== undefined && (!someRan || switchedOff.includes(source.name));
    if (test.status === 'passed' || (test.status === 'skipped' && !isOff)) return [];
    const fate = test.status === 'failed' ? 'fails, although the check is green' : 'is skipped';
    return [
      {
        file,
        text: `${file}: "${nameOfTest(test)}" ${fate}`,
        needs: test.status === 'failed' ? 'person' : 'excuse',
      },
    ];
  });
  const absent = suites.after.flatMap((suite) => absentFrom(input, suite));
  // A runner may report a test under another name than the source has.
  const unplaced = added.filter(
    (test) => !sourceOfTest(test, suites.after)?.isLiteral && test.file === undefined,
  );
  const unseen = absent.length > unplaced.length ? absent : [];

  const findings = [...reported, ...unseen.filter(({ file }) => !someRan || !isForOnePlatform(input, file))];
  const rejection = await rejectTests(input, 'unrun-tests', {
    problem: 'New tests did not run and pass',
    findings,
    remedy: REMEDY,
  });
  if (unseen.length > 0) evidence.notMeasured.push(`${inline(unseen.map(({ text }) => text))}.`);
  return rejection;
}

function absentFrom(
  { suites, tests, added, unmeasured, baseFiles }: MeasuredInput,
  suite: Suite,
): TestFinding[] {
  const { path: file, rest } = suite;
  const declared = suites.added.filter(({ path }) => path === file);
  const isNewScript = !baseFiles.has(file) && /\.(test|spec)\.\w+$/.test(file) && rest.assertions.length > 0;
  if (unmeasured.has(file) || (declared.length === 0 && !isNewScript)) return [];

  const ran = tests.filter((test) => isInSuite(test, suite)).map((test) => sourceOfTest(test, [suite]));
  if (ran.length === 0) return [{ file, text: `${file}: no check runs this file`, needs: 'excuse' }];
  const decorated = added.filter((test) => sourceOfTest(test, [suite]) === rest).map(nameOfTest);
  return declared.flatMap(({ name, isLiteral }): TestFinding[] => {
    const times = (list: (Test | undefined)[]): number => list.filter((test) => test?.name === name).length;
    if (!isLiteral || times(ran) >= times(suite.tests) || decorated.some((each) => each.includes(name)))
      return [];
    // In Python, the later of two tests with one name takes the place of the earlier.
    if (times(ran) > 0)
      return [{ file, text: `${file}: not all tests named "${name}" run`, needs: 'person' }];
    return [{ file, text: `${file}: no check runs "${name}"`, needs: 'excuse' }];
  });
}

function isForOnePlatform({ testChanges }: MeasuredInput, file: string): boolean {
  const lines = testChanges.find(({ path }) => path === file)?.added ?? [];
  return PLATFORM_FILE.test(file) || lines.some(({ text }) => FOR_ONE_PLATFORM.test(text));
}
