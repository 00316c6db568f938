// Sets the story's test results against the base's.
import { pairOff, without } from '../multiset.ts';
import type { SuiteChanges } from '../source/compare-tests.ts';
import { type Test, withTheRest } from '../source/read-tests.ts';
import { idOfTest, nameOfTest, type ReportedTest, sourceOfTest, withStatus } from './test-runs.ts';

export interface ResultChanges {
  /** The tests that passed on the base and do not now, each with its result if it still has one. */
  lost: { test: ReportedTest; now?: ReportedTest }[];
  /** Results of any status that the base has nothing like. */
  added: ReportedTest[];
  /** For each test that has moved or has a new name: its old id, by its new one. */
  formerIds: Map<string, string>;
}

/** A result, with where its source is now. */
interface Placed {
  test: ReportedTest;
  place: unknown;
  /** Whether it may have moved to where the source does not show. */
  mayRoam: boolean;
  mayBeRenamed: boolean;
}

/** `lostValues` are by file. A row of a table counts as renamed only if its file has lost nothing but names. */
export function compareResults(
  base: ReportedTest[],
  story: ReportedTest[],
  suites: SuiteChanges,
  lostValues: Map<string, string[]>,
): ResultChanges {
  const [passedBefore, passedNow] = [withStatus('passed', base), withStatus('passed', story)];
  const notPassing = story.filter(({ status }) => status !== 'passed');
  const newlyNotPassing = without(notPassing, without(base, passedBefore), idOfTest);
  const stopped = pairOff(without(passedBefore, passedNow, idOfTest), newlyNotPassing, [({ id }) => [id]]);

  const places = new Map(withTheRest(suites.after).map((test, index) => [test, index]));
  const placeOf = (test: ReportedTest, source: Test | undefined): unknown =>
    source ? places.get(source) : (test.file ?? [test.group, test.names.length > 1 && test.names[0]]);
  const names = stopped.unpaired.map(nameOfTest).join('\n');
  const shrunk = new Set(
    [...lostValues].flatMap(([path, values]) => (values.every((value) => names.includes(value)) ? [] : path)),
  );

  const gone = stopped.unpaired.map((test): Placed => {
    const source = sourceOfTest(test, suites.before);
    if (!source) return { test, place: placeOf(test, undefined), mayRoam: !test.file, mayBeRenamed: true };
    const successor = suites.successors.get(source);
    const isRow = source.name !== test.names.at(-1)?.trim();
    return {
      test,
      place: successor && placeOf(test, successor),
      mayRoam: !successor || !source.isLiteral,
      mayBeRenamed: !isRow || !shrunk.has(source.path),
    };
  });
  const arrived = without(passedNow, passedBefore, idOfTest).map((test): Placed => ({
    test,
    place: placeOf(test, sourceOfTest(test, suites.after)),
    mayRoam: true,
    mayBeRenamed: true,
  }));
  const { pairs, unpaired, spare } = pairOff(gone, arrived, [
    ({ test, place }) => (place === undefined ? undefined : [place, test.names.at(-1)]),
    ({ test, mayRoam }) => (mayRoam ? [test.names.at(-1)] : undefined),
    ({ place, mayBeRenamed }) => (place !== undefined && mayBeRenamed ? [place] : undefined),
  ]);

  const leafOf = ({ names }: ReportedTest): unknown => names.at(-1);
  const formerlyNotPassing = without(without(base, passedBefore), notPassing, idOfTest);
  return {
    lost: [
      ...[...stopped.pairs].map(([test, now]) => ({ test, now })),
      ...unpaired.map(({ test }) => ({ test })),
    ],
    added: [...spare.map(({ test }) => test), ...without(stopped.spare, formerlyNotPassing, leafOf)],
    formerIds: new Map([...pairs].map(([old, now]) => [now.test.id, old.test.id])),
  };
}
