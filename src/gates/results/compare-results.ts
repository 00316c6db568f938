// Sets the story's test results against the base's.
import { pairOff, without } from '../multiset.ts';
import type { SuiteChanges } from '../source/compare-tests.ts';
import type { Test } from '../source/read-tests.ts';
import { type ReportedTest, sourceOfTest, withStatus } from './test-runs.ts';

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

/** `keepsValues` tells whether a file's tables have lost nothing but the names of these tests. */
export function compareResults(
  base: ReportedTest[],
  story: ReportedTest[],
  suites: SuiteChanges,
  keepsValues: (path: string, lost: ReportedTest[]) => boolean,
): ResultChanges {
  const idOf = ({ id }: ReportedTest): string => id;
  const [passedBefore, passedNow] = [withStatus('passed', base), withStatus('passed', story)];
  const notPassing = story.filter(({ status }) => status !== 'passed');
  const newlyNotPassing = without(notPassing, without(base, passedBefore), idOf);
  const stopped = pairOff(without(passedBefore, passedNow, idOf), newlyNotPassing, [({ id }) => [id]]);

  const places = new Map(
    [...suites.after.flatMap(({ tests, rest }) => [...tests, rest]).entries()].map(([index, test]) => [
      test,
      index,
    ]),
  );
  const placeOf = (test: ReportedTest, source: Test | undefined): unknown =>
    source ? places.get(source) : (test.file ?? [test.group, test.names.length > 1 && test.names[0]]);
  const keeps = new Map(suites.before.map(({ path }) => [path, keepsValues(path, stopped.unpaired)]));

  const gone = stopped.unpaired.map((test): Placed => {
    const source = sourceOfTest(test, suites.before);
    if (!source) return { test, place: placeOf(test, undefined), mayRoam: !test.file, mayBeRenamed: true };
    const successor = suites.successors.get(source);
    const isRow = source.name !== test.names.at(-1)?.trim();
    return {
      test,
      place: successor && placeOf(test, successor),
      mayRoam: !successor || !source.isLiteral,
      mayBeRenamed: !isRow || keeps.get(source.path) === true,
    };
  });
  const arrived = without(passedNow, passedBefore, idOf).map((test): Placed => ({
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
  const formerlyNotPassing = without(without(base, passedBefore), notPassing, idOf);
  return {
    lost: [
      ...[...stopped.pairs].map(([test, now]) => ({ test, now })),
      ...unpaired.map(({ test }) => ({ test })),
    ],
    added: [...spare.map(({ test }) => test), ...without(stopped.spare, formerlyNotPassing, leafOf)],
    formerIds: new Map([...pairs].map(([old, now]) => [now.test.id, old.test.id])),
  };
}
