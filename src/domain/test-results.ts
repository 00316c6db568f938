import { count, inline } from './text.ts';

/** One test, as its runner reported it. */
export interface TestResult {
  /** From the repository's root. Absent if the runner does not tell. */
  file?: string;
  /** What holds it where there is no file: a Go package, a Rust test binary, a JUnit class. */
  group?: string;
  /** From its outermost suite to its own name, and then its parameters if the runner adds them to the name. */
  names: string[];
  status: 'passed' | 'failed' | 'skipped';
}

export type TestCounts = Record<TestResult['status'], number>;

/** What a story did to the tests that ran, by their names. */
export interface TestSummary {
  passed: number;
  added: string[];
  removed: string[];
  /** New tests that did not run, and old ones that no longer do. */
  skipped: string[];
}

export interface SourceLine {
  file: string;
  line: number;
}

/** What running a story's tests has shown. */
export interface TestEvidence {
  /** Absent if no check gave results. */
  tests?: TestSummary;
  /** Whether a false assertion turned the checks red. */
  canary?: boolean;
  /** Lines that were broken with no test noticing. Absent if that was not measured. */
  untested?: SourceLine[];
  /** What was not measured, and why, in whole sentences. */
  notMeasured: string[];
}

/** What was measured, in whole sentences. */
export function describeTests({ tests, canary, untested }: Partial<TestEvidence>): string[] {
  const lists: [string, string[] | undefined][] = [
    ['New tests that passed', tests?.added],
    ['Tests that no longer run', tests?.removed],
    ['Tests that are newly skipped', tests?.skipped],
    ['Lines that were broken with no test noticing', untested?.map(({ file, line }) => `${file}:${line}`)],
  ];
  return [
    ...(tests ? [`${count(tests.passed, 'test')} passed.`] : []),
    ...(canary ? ['A false assertion turned the checks red.'] : []),
    ...lists.flatMap(([title, items = []]) => (items.length > 0 ? `${title}: ${inline(items, 40)}.` : [])),
    ...(untested?.length === 0 ? ['No untested line was found.'] : []),
  ];
}
