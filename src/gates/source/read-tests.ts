import type { TextSpan } from '../../domain/text.ts';
import { without } from '../multiset.ts';
import { type Assertion, assertionsIn, helperCallsIn, wordsAt } from './assertions.ts';
import { endOfIndented, spanHas } from './expressions.ts';
import { bareCode, type Language, languageOf, withoutComments } from './languages.ts';
import { rowsIn } from './tables.ts';

/** The tests that one file declares. */
export interface Suite {
  path: string;
  tests: Test[];
  /** What lies outside them: a plain script, helpers, and tests that have no name in the source. */
  rest: Test;
  skips: Skip[];
  /** The values of each row of its tables. */
  rows: string[][];
  /** Every string in it, among which may be the names of tests that are declared in an unknown way. */
  strings: Set<string>;
}

export interface Test {
  path: string;
  /** Empty for the rest of a file. */
  name: string;
  /** Whether a runner reports it under this very name. */
  isLiteral: boolean;
  assertions: Assertion[];
  /** For each of its assertions, how many words before it could keep it from running or from failing the test. */
  guards: number[];
  /** The names and values in its body. They identify it when it is renamed. */
  words: Set<string>;
}

export interface Skip {
  path: string;
  line: number;
  marker: string;
  conditional: boolean;
  /** The names of the tests that it seems to cover. */
  tests: string[];
}

export interface Declaration extends TextSpan {
  name: string;
  /** The offset just after the name. */
  body: number;
}

const MAY_ASSERT =
  /assert|expect|should|verify|check|test|throw|raise|fail|error|panic|match|snapshot|must|unwrap/i;
const GUARD = /\b(?:try|if|unless|while|return|suppress|catch_unwind|setTimeout)\b|&&|=>/g;
const STRING = /(['"`])([^'"`\n]{1,300})\1/g;
const CONDITION = /\b(?:if|unless|catch|except|switch|match)\b|&&|\|\||\?/;
const PRECEDES_ITS_TEST = /^(@|#\[|\[|it\b|test\b|describe\b)/;

export function testsInSuites(suites: Suite[]): Test[] {
  return suites.flatMap(({ tests }) => tests);
}

export function withTheRest(suites: Suite[]): Test[] {
  return suites.flatMap(({ tests, rest }) => [...tests, rest]);
}

export function allAssertions(suites: Suite[]): Assertion[] {
  return withTheRest(suites).flatMap(({ assertions }) => assertions);
}

/** In doubt it says no, since a test may assert in a style that is not known here. */
export function assertsNothing({ name, assertions, words }: Test): boolean {
  return name !== '' && assertions.length === 0 && ![...words].some((word) => MAY_ASSERT.test(word));
}

/** A skip that has only moved is not new, and a new test may say where it cannot run. */
export function newSkips(before: Suite[], after: Suite[]): Skip[] {
  const oldNames = new Set(testsInSuites(before).map(({ name }) => name));
  const [old, current] = [before.flatMap(({ skips }) => skips), after.flatMap(({ skips }) => skips)];
  const place = ({ path, marker, tests }: Skip): string => [path, marker, tests[0]].join('\0');
  return without(without(current, old, place), without(old, current, place), ({ marker }) => marker).filter(
    ({ conditional, tests }) => !conditional || tests.some((name) => oldNames.has(name)),
  );
}

/** `within` are the parts of the file that are tests, if it also holds other code. */
export function readSuite(
  path: string,
  text: string,
  within: TextSpan[] = [{ start: 0, end: text.length }],
): Suite {
  const language = languageOf(path);
  const source = language
    ? { text: withoutComments(text, language), code: bareCode(text, language) }
    : { text, code: text };
  const declared = language ? declarationsIn(text, language) : [];
  const owned = new Map<Declaration | undefined, Assertion[]>(
    [undefined, ...declared].map((key) => [key, []]),
  );
  for (const assertion of language ? assertionsIn(source) : [])
    if (within.some((span) => spanHas(span, assertion.start)))
      owned.get(declared.findLast((test) => spanHas(test, assertion.start)))?.push(assertion);

  const tests = declared.map((test) => {
    const body = { start: test.body + 1, end: test.end };
    const own = owned.get(test) ?? [];
    const assertions = own.length > 0 ? own : helperCallsIn(source, body);
    const lead = (index: number): string =>
      source.code.slice(assertions[index - 1]?.end ?? body.start, assertions[index]?.start);
    return {
      path,
      name: test.name.trim(),
      isLiteral: !/[$%\\]|#\{/.test(test.name) && !/^.\s*[+.]/.test(text.slice(test.body, test.body + 20)),
      assertions,
      guards: assertions.map((_, index) => lead(index).match(GUARD)?.length ?? 0),
      words: new Set(wordsAt(source, body)),
    };
  });
  const words = new Set(
    within.flatMap((span) => outside(declared, span)).flatMap((span) => wordsAt(source, span)),
  );
  const rest = {
    path,
    name: '',
    isLiteral: false,
    assertions: owned.get(undefined) ?? [],
    guards: [],
    words,
  };
  const rows = rowsIn(path, source, [...owned.values()].flat(), within);
  const strings = new Set([...source.text.matchAll(STRING)].map(([, , inner = '']) => inner));
  return {
    path,
    tests,
    rest,
    rows,
    strings,
    skips: language ? skipsIn(path, source.code, language, declared) : [],
  };
}

export function declarationsIn(text: string, language: Language): Declaration[] {
  const code = bareCode(text, language);
  const all = [...code.matchAll(language.test)].map((match) => {
    const [from, body] = match.indices?.slice(1).find(Boolean) ?? [0, 0];
    return {
      name: text.slice(from, body),
      start: match.index,
      body,
      end: endOfIndented(code, match.index, body),
    };
  });
  // In Python, a function inside a test is no test, whatever its name.
  return all.filter(
    (test) =>
      !code.startsWith('def ', test.start) ||
      !all.some((outer) => outer !== test && spanHas(outer, test.start)),
  );
}

function outside(tests: TextSpan[], whole: TextSpan): TextSpan[] {
  const gaps: TextSpan[] = [];
  let start = whole.start;
  for (const test of tests.filter((each) => spanHas(whole, each.start))) {
    gaps.push({ start, end: test.start });
    start = Math.max(start, test.end);
  }
  return [...gaps, { start, end: whole.end }];
}

function skipsIn(path: string, code: string, language: Language, declared: Declaration[]): Skip[] {
  return [language.skip, language.conditionalSkip].flatMap((pattern) =>
    [...code.matchAll(pattern)].map(({ 0: marker, index }) => {
      const owner = PRECEDES_ITS_TEST.test(marker)
        ? declared.find(({ body }) => body > index)
        : declared.findLast(({ start }) => start <= index);
      // A call that skips the test which it is in has a condition only if one leads up to it.
      const isBare =
        /^\w+\.(skip|todo)\w*$/i.test(marker) &&
        owner &&
        spanHas(owner, index) &&
        index > owner.body &&
        !CONDITION.test(code.slice(owner.body, index));
      return {
        path,
        line: code.slice(0, index).split('\n').length,
        marker: marker.trim(),
        conditional: pattern === language.conditionalSkip && !isBare,
        tests: (owner ? [owner] : declared).map(({ name }) => name),
      };
    }),
  );
}
