import { without } from '../multiset.ts';
import type { Assertion } from './assertions.ts';
import type { SuiteChanges } from './compare-tests.ts';
import { allAssertions, type Test, withTheRest } from './read-tests.ts';

/** `merged` has fewer assertions about the same things. `weakened` has as many, about fewer things or about others. */
export interface AssertionLoss {
  test: Test;
  kind: 'removed' | 'merged' | 'weakened';
  lost: Assertion[];
}

/** An assertion may move to another test or a helper, and may give way to another in its own test. */
export function assertionLosses({ before, after, successors }: SuiteChanges): AssertionLoss[] {
  const gone = new Set(without(allAssertions(before), allAssertions(after), textOf).map(textOf));
  const fresh = new Set(without(allAssertions(after), allAssertions(before), textOf));
  const withNewAssertions = withTheRest(after).filter((test) =>
    test.assertions.some((each) => fresh.has(each)),
  );
  const nearNewAssertions = new Set(withNewAssertions.flatMap(({ words }) => [...words]));
  const oldOutside = new Set(before.flatMap(({ rest }) => [...rest.words]));
  // What a test may have handed to a new constant or helper.
  const hoisted = new Set(
    after.flatMap(({ rest }) => [
      ...[...rest.words].filter((word) => !oldOutside.has(word)),
      ...wordsOf(rest.assertions.filter((each) => fresh.has(each))),
    ]),
  );

  return withTheRest(before).flatMap((test): AssertionLoss[] => {
    const successor = successors.get(test);
    const now = successor?.assertions ?? [];
    const lost = without(test.assertions, now, textOf).filter(({ text }) => gone.has(text));
    if (lost.length === 0) return [];
    // What the test asserted on before is the code under test, and no helper.
    const gained = without(now, test.assertions, textOf)
      .filter(({ helper = '' }) => !lost.some((old) => old.helper !== helper && old.calls.includes(helper)))
      .filter(({ text }) => !test.assertions.some((old) => old.text === text));
    const inReach = successor?.words ?? nearNewAssertions;
    const isKept = (word: string): boolean => inReach.has(word) || hoisted.has(word);
    if (gained.length >= lost.length) {
      const isVoid = exactAmong(lost) > gained.filter(({ strength }) => strength > 0).length;
      if (isVoid) return [{ test, kind: 'removed', lost }];
      return isWeaker(test, lost, gained, isKept) ? [{ test, kind: 'weakened', lost }] : [];
    }
    const isMerged = (successor ? gained : withNewAssertions).length > 0 && wordsOf(lost).every(isKept);
    return [{ test, kind: isMerged ? 'merged' : 'removed', lost }];
  });
}

/** `isKept` tells the words that are still in reach of the test. */
function isWeaker(
  test: Test,
  lost: Assertion[],
  gained: Assertion[],
  isKept: (word: string) => boolean,
): boolean {
  const old = new Set(lost.flatMap(({ operands }) => operands));
  const now = new Set(gained.flatMap(({ operands }) => operands));
  const hasNewOperand = [...now].some((word) => !old.has(word));
  const isHandedOn = hasNewOperand || gained.some(({ helper }) => helper);
  const hasFewer = now.size < old.size && (!isHandedOn || ![...old].every(isKept));
  const called = gained.flatMap(({ calls }) => calls);
  const callsOther = gained.some(({ calls, helper }) =>
    calls.some((name) => name !== helper && !test.words.has(name)),
  );
  const isLooser = exactAmong(gained) < exactAmong(lost);
  return (
    hasFewer ||
    isLooser ||
    (callsOther && lost.some(({ calls }) => calls.some((name) => !called.includes(name))))
  );
}

function exactAmong(assertions: Assertion[]): number {
  return assertions.filter(({ strength }) => strength === 2).length;
}

function wordsOf(assertions: Assertion[]): string[] {
  return assertions.flatMap(({ calls, operands }) => [...calls, ...operands]);
}

function textOf({ text }: Assertion): string {
  return text;
}
