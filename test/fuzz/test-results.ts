import assert from 'node:assert/strict';
import { parseJunit } from '../../src/repository/test-runners/junit.ts';
import { mutate } from './mutate.ts';
import type { Fuzzer } from './run.ts';

const WORDS = [
  '<testcase name="a">',
  '</testcase>',
  '<skipped/>',
  '<![CDATA[',
  ']]>',
  '<!--',
  '&amp;',
  '&#0;',
  '&x',
  '\u001b[31m',
  '(a)[1]',
  '<!DOCTYPE a [',
  '<?xml ',
];

const reportWith = (output: string) => `<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="feed" file="feed.py">
<testcase classname="feed" name="reads[metres]"/>
<testcase classname="feed" name="rejects()"><failure message="no">${output}</failure></testcase>
<testcase classname="feed" name="draws"><skipped/></testcase>
</testsuite></testsuites>`;

/** Any bytes give a list of tests. What a test prints, with only its markup escaped, changes no result. */
export const testResults: Fuzzer = (random) => {
  const isSound = random.chance(0.5);
  const input = isSound
    ? reportWith(mutate(random, 'AssertionError: 1 & 2', WORDS).replaceAll('<', '&lt;'))
    : mutate(random, reportWith(''), WORDS);
  const check = () => {
    const tests = parseJunit(Buffer.from(input, random.oneOf(['utf8', 'utf16le'] as const)));
    if (isSound)
      assert.deepEqual(
        tests.map(({ status }) => status),
        ['passed', 'failed', 'skipped'],
      );
  };
  return { input, check };
};
