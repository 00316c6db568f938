// What became of each test that the changed files declared, going by their text.
import { pairOff, without } from '../multiset.ts';
import type { Assertion } from './assertions.ts';
import { type Suite, type Test, testsInSuites } from './read-tests.ts';

/** The changed files that hold tests, as the base has them and as the story does. */
export interface SuiteChanges {
  before: Suite[];
  after: Suite[];
  /** Each old test that is still there, wherever it has moved and whatever it is called now. */
  successors: Map<Test, Test>;
  added: Test[];
}

/** How much of a test's body must be left for it to count as renamed. */
const SHARED_WORDS = 2 / 3;
/** Tests keep their order when many are renamed, so the next few are enough to look at. */
const MOST_CANDIDATES = 200;

/** In a file that `mayChange`, a test may get a new name and new values at once. */
export function compareSuites(
  before: Suite[],
  after: Suite[],
  mayChange: (path: string) => boolean,
): SuiteChanges {
  const bodyOf = ({ words }: Test): string => [...words].join();
  const { pairs, unpaired, spare } = pairOff(testsInSuites(before), testsInSuites(after), [
    (test) => [test.path, test.name, bodyOf(test)],
    (test) => [test.name, bodyOf(test)],
    ({ path, name }) => [path, name],
    ({ name }) => [name],
  ]);
  const added = new Set(spare);
  for (const test of unpaired) {
    const isAlike = (other: Test): boolean =>
      likeness(test, other) >= SHARED_WORDS ||
      (mayChange(test.path) && other.path === test.path && isAboutTheSame(test, other)) ||
      isSplitInto(test, other, spare);
    const [renamed] = [...added]
      .slice(0, MOST_CANDIDATES)
      .filter(isAlike)
      .sort((a, b) => likeness(test, b) - likeness(test, a));
    if (renamed && added.delete(renamed)) pairs.set(test, renamed);
  }
  const rests = pairOff(
    before.map(({ rest }) => rest),
    after.map(({ rest }) => rest),
    [({ path }) => [path], (rest) => [bodyOf(rest)], ({ path }) => [path.replace(/.*\//, '')]],
  );
  return { before, after, successors: new Map([...pairs, ...rests.pairs]), added: [...added] };
}

function likeness({ words }: Test, other: Test): number {
  return words.size === 0 ? 0 : [...words].filter((word) => other.words.has(word)).length / words.size;
}

function isAboutTheSame({ assertions }: Test, other: Test): boolean {
  const calls = assertions.flatMap((assertion) => assertion.calls);
  const subjects = calls.length > 0 ? calls : assertions.flatMap(({ operands }) => operands);
  return subjects.filter((name) => other.words.has(name)).length > subjects.length / 2;
}

function isSplitInto({ assertions }: Test, other: Test, added: Test[]): boolean {
  const shares = other.assertions.some(({ text }) => text === assertions[0]?.text);
  const offered = (): Assertion[] => added.flatMap((test) => test.assertions);
  return shares && assertions.length > 1 && without(assertions, offered(), ({ text }) => text).length === 0;
}
