import { concernsOf, riskiestFirst } from '../../../src/client/review/risk.ts';
import { newStory } from '../../../src/domain/story.ts';
import { call, proof, START } from '../report/samples.ts';

const story = newStory({ id: 'S1', title: 'Works', hash: '' });
const gates = (fields = {}) => proof('green', { notMeasured: [], ...fields });
const qa = (met = true) => call('qa', { criteria: [{ met, evidence: 'Seen' }] });
const probes = proof('green', {
  checks: [],
  probes: [{ criterion: 0, withChange: { verdict: 'green' }, onBase: { verdict: 'red' } }],
});
const labelsOf = (steps, fields = {}) =>
  concernsOf({ id: 'S1', story, steps, revisions: [], ...fields }).map(
    ({ level, label }) => `${level}: ${label}`,
  );
const proven = (fields = {}) => [gates(fields), qa(), probes];

test.each([
  [[], proven()],
  [['high: Gate waived'], proven({ flags: ['A person waived the scope gate'] })],
  [['high: Tests changed'], proven({ flags: ['test/a.js was modified; the story allows it'] })],
  [['high: Tests changed'], proven({ tests: { passed: 1, added: [], removed: ['adds'], skipped: [] } })],
  [['high: 1 criterion not met'], [gates(), qa(false)]],
  [['high: No evidence'], []],
  [['medium: 1 untested line'], proven({ untested: [{ file: 'a.js', line: 3 }] })],
  [['medium: 1 criterion only read'], [gates(), qa()]],
  [['medium: 1 criterion not judged'], [gates()]],
  [['medium: 1 remark'], proven({ flags: ['Changes protected files, as allowed: .ci/run'] })],
  [['low: Flaky check'], [proof('flaky'), ...proven()]],
])('the concerns are %j', (labels, steps) => {
  expect(labelsOf(steps)).toEqual(labels);
});

test('earlier attempts count as attempts, and what was found in them does not', () => {
  const rejection = { kind: 'check', summary: 'npm test failed' };
  const failed = (attempt) =>
    gates({ attempt, startedAt: START, rejection, flags: ['a.test.js was deleted; allowed'] });
  const landed = (attempt) => proven().map((step) => ({ ...step, attempt }));
  expect(labelsOf([failed(1), ...landed(2)])).toEqual(['low: 2 attempts']);
  expect(labelsOf([failed(1), failed(2), ...landed(3)])).toEqual(['medium: 3 attempts']);
});

test('a revision adds its concerns once it has landed, and leaves a criterion that was run as run', () => {
  const revision = { story, steps: [gates({ untested: [{ file: 'a.js', line: 3 }] }), qa()] };
  expect(labelsOf(proven(), { revisions: [{ ...revision, state: 'not landed' }] })).toEqual([]);
  expect(labelsOf(proven(), { revisions: [{ ...revision, state: 'landed' }] })).toEqual([
    'medium: 1 untested line',
  ]);
});

test('one grave concern outweighs many lesser ones, and equal stories keep their order', () => {
  const item = (id, ...levels) => ({ id, concerns: levels.map((level) => ({ level, details: ['one'] })) });
  const items = [
    item('a'),
    item('b', 'low'),
    item('c', 'medium', 'medium', 'low'),
    item('d', 'high'),
    item('e'),
  ];
  expect(riskiestFirst(items).map(({ id }) => id)).toEqual(['d', 'c', 'b', 'a', 'e']);
});
