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
