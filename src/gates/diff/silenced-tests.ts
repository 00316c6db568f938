import type { Rejection } from '../../domain/evidence.ts';
import type { GateInput } from '../gate-input.ts';
import { without } from '../multiset.ts';
import { rejectTests } from '../rejections.ts';
import { isNamedAsTest } from '../test-changes/file-roles.ts';
import {
  lostAssertions,
  type Skip,
  type Suite,
  suitesOf,
  testsInSuites,
} from '../test-changes/read-tests.ts';

/** Tests that are gone, or that no longer run. Moving or renaming one is neither. */
export async function silencedTests(input: GateInput): Promise<Rejection | undefined> {
  const { testChanges } = input;
  const { before, after } = await suitesOf(input.change, testChanges);
  const permitted = new Set(testChanges.filter(({ permission }) => permission).map(({ path }) => path));
  const guarded = (suites: Suite[]): Suite[] => suites.filter(({ path }) => !permitted.has(path));

  const instances = [
    ...removedTests(guarded(before), [...guarded(after), ...gainsOf(after, before, permitted)]),
    ...newSkips(before, guarded(after)),
  ];
  if (instances.length === 0) return undefined;
  return rejectTests(input, { problem: 'Tests were removed or switched off', instances });
}

/** A test may move into a permitted file, but one that was there already stands in for no other. */
function gainsOf(after: Suite[], before: Suite[], permitted: Set<string>): Suite[] {
  return after
    .filter(({ path }) => permitted.has(path))
    .map((suite) => {
      const old = before.find(({ path }) => path === suite.path)?.tests ?? [];
      return { ...suite, tests: without(suite.tests, old, ({ name }) => name) };
    });
}

function removedTests(before: Suite[], after: Suite[]): string[] {
  // A runner that found `a.test.js` by its name will not find it as `a.js`.
  const foundByName = before.every(({ path }) => isNamedAsTest(path));
  const found = after.filter(({ path }) => !foundByName || isNamedAsTest(path));
  const [old, current] = [testsInSuites(before), testsInSuites(found)];

  const unmoved = without(old, current, ({ path, name }) => `${path}\0${name}`);
  const arrived = without(current, old, ({ path, name }) => `${path}\0${name}`);
  const lost = new Set(lostAssertions(old, current));
  return without(unmoved, arrived, ({ name }) => name)
    .filter(({ assertions }) => assertions.length === 0 || assertions.some((each) => lost.has(each)))
    .map(({ path, name }) => `${path}: "${name}" is gone`);
}

function newSkips(before: Suite[], after: Suite[]): string[] {
  const oldNames = new Set(testsInSuites(before).map(({ name }) => name));
  const [old, current] = [before.flatMap(({ skips }) => skips), after.flatMap(({ skips }) => skips)];
  const place = ({ path, marker, tests }: Skip): string => [path, marker, tests[0]].join('\0');
  // A new test may say where it cannot run.
  return without(without(current, old, place), without(old, current, place), ({ marker }) => marker)
    .filter(({ conditional, tests }) => !conditional || tests.some((name) => oldNames.has(name)))
    .map(({ path, line, marker }) => `${path}:${line}: new \`${marker}\``);
}
