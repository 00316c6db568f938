import sax from 'sax';
import type { TestResult } from '../../domain/test-results.ts';
import { encodingOf } from '../../system/text-file.ts';

type Attributes = Record<string, string | undefined>;

// `flakyFailure` and `rerunFailure` tell of earlier tries, and leave the status as it is.
const STATUS_OF_CHILD: Record<string, TestResult['status'] | undefined> = {
  failure: 'failed',
  error: 'failed',
  skipped: 'skipped',
};
// GoogleTest and CTest say it in an attribute.
const NOT_RUN = /^(notrun|disabled|skipped)$/;
// A declared UTF-16 is not believed, since .NET writes that above UTF-8.
const LEGACY_ENCODING = /^<\?xml[^>]*encoding=["']((?:iso-8859|windows)-\d+)/i;
const MOST_FAULTS = 100_000;
const PARAMETERS = /^([^\s([]+)(\(.*\)\[\d+\].*|\[.*\]|\(.+\))$/s;

/** The tests of a JUnit report, with `file` as it is written there. Of a damaged one, those that are whole. */
export function parseJunit(bytes: Buffer): TestResult[] {
  const tests: TestResult[] = [];
  const suites: Attributes[] = [];
  let test: TestResult | undefined;
  const parser = sax.parser(true);
  // Tools write control characters and bare ampersands into the output that they quote.
  let faults = 0;
  parser.onerror = (error) => {
    if (++faults > MOST_FAULTS) throw error;
    parser.resume();
  };
  parser.onopentag = ({ name, attributes }) => {
    if (name === 'testsuite') suites.push(attributes as Attributes);
    else if (name === 'testcase') test = testOf(attributes as Attributes, suites);
    else if (test && test.status !== 'skipped') test.status = STATUS_OF_CHILD[name] ?? test.status;
  };
  parser.onclosetag = (name) => {
    if (name === 'testsuite') suites.pop();
    if (name !== 'testcase' || !test) return;
    tests.push(test);
    test = undefined;
  };
  try {
    const declared = LEGACY_ENCODING.exec(bytes.toString('latin1', 0, 100))?.[1];
    parser.write(new TextDecoder(declared ?? encodingOf(bytes)).decode(bytes));
  } catch {
    // It is not XML from here on.
  }
  return tests;
}

function testOf({ name = '', classname, file, status = '' }: Attributes, suites: Attributes[]): TestResult {
  const [, method, parameters] = PARAMETERS.exec(name) ?? [];
  return {
    file: file ?? suites.findLast((suite) => suite.file)?.file,
    group: classname || suites.at(-1)?.name,
    names: method && parameters ? [method, parameters] : [name.replace(/^(\S+)\(\)$/, '$1')],
    status: NOT_RUN.test(status) ? 'skipped' : 'passed',
  };
}
