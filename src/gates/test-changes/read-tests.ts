import { posix } from 'node:path';
import type { Change } from '../../domain/code-change.ts';
import { without } from '../multiset.ts';
import { isNamedAsTest } from './file-roles.ts';
import type { TestChange } from './find-changes.ts';
import { bareCode, type Language, languageOf, withoutComments } from './languages.ts';

/** The tests in one file. */
export interface Suite {
  path: string;
  tests: Test[];
  skips: Skip[];
}

export interface Test {
  path: string;
  name: string;
  /** They identify it when it is renamed. */
  assertions: string[];
}

export interface Skip {
  path: string;
  line: number;
  marker: string;
  conditional: boolean;
  /** The names of the tests that it seems to cover. */
  tests: string[];
}

const ASSERTION = /\b(?:assert|expect|should|require\.[A-Z]|t\.(?:Error|Fatal|is|equal|deepEqual)).*/gi;
const PRECEDES_ITS_TEST = /^(@|#\[|\[|it\b|test\b|describe\b)/;

/** The tests in the changed files, as the base has them and as the story does. */
export async function suitesOf(
  change: Change,
  changes: TestChange[],
): Promise<Record<'before' | 'after', Suite[]>> {
  const suites = { before: [] as Suite[], after: [] as Suite[] };
  for (const { path } of changes.filter(({ role }) => role === 'test'))
    for (const side of ['before', 'after'] as const) {
      const content = await change[side](path);
      if (content) suites[side].push(readSuite(path, content.toString()));
    }
  return suites;
}

export function testsInSuites(suites: Suite[]): Test[] {
  return suites.flatMap(({ tests }) => tests);
}

/** The assertions that the tests made before, and no longer make. */
export function lostAssertions(before: Test[], after: Test[]): string[] {
  const assertionsOf = (tests: Test[]): string[] => tests.flatMap(({ assertions }) => assertions);
  return without(assertionsOf(before), assertionsOf(after));
}

export function readSuite(path: string, text: string): Suite {
  const language = languageOf(path);
  const declared = language ? declarationsIn(text, language) : [];
  const code = language ? withoutComments(text, language) : text;
  // A script that declares no tests is one test itself.
  if (declared.length === 0 && isNamedAsTest(path) && !path.endsWith('.rs') && code.trim())
    declared.push({ name: posix.basename(path), start: 0, body: 0 });

  const tests = declared.map(({ name, body }, index) => ({
    path,
    name,
    assertions: assertionsIn(code.slice(body, declared[index + 1]?.start)),
  }));
  return { path, tests, skips: language ? skipsIn(path, bareCode(text, language), language, declared) : [] };
}

export interface Declaration {
  name: string;
  start: number;
  /** The offset just after the name. */
  body: number;
}

export function declarationsIn(text: string, language: Language): Declaration[] {
  return [...bareCode(text, language).matchAll(language.test)].map((match) => {
    const [from, body] = match.indices?.slice(1).find(Boolean) ?? [0, 0];
    return { name: text.slice(from, body), start: match.index, body };
  });
}

function assertionsIn(body: string): string[] {
  return (body.match(ASSERTION) ?? body.split('\n'))
    .map((line) => line.replace(/[\s'"`]/g, '').replace(/[;,)}]+$/, ''))
    .filter((line) => /\w/.test(line));
}

function skipsIn(path: string, code: string, language: Language, declared: Declaration[]): Skip[] {
  return [language.skip, language.conditionalSkip].flatMap((pattern) =>
    [...code.matchAll(pattern)].map(({ 0: marker, index }) => {
      const owner = PRECEDES_ITS_TEST.test(marker)
        ? declared.find(({ body }) => body > index)
        : declared.findLast(({ start }) => start <= index);
      return {
        path,
        line: code.slice(0, index).split('\n').length,
        marker: marker.trim(),
        conditional: pattern === language.conditionalSkip,
        tests: (owner ? [owner] : declared).map(({ name }) => name),
      };
    }),
  );
}
