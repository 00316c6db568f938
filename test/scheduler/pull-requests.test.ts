import { decideNext } from '../../src/scheduler/decide-next.ts';
import { takeProposals } from '../../src/scheduler/proposals.ts';
import { TestRun } from './test-run.ts';

const [FIRST, SECOND] = ['pull-request-1', 'pull-request-2'];

/** A run with nothing to do but to follow two open pull requests. */
function following(policy = {}) {
  const test = new TestRun({ stories: 0, pullRequests: { per: 'story' }, ...policy });
  const open = (id: string) => ({ stories: [id], state: 'open' });
  takeProposals(test.run, { pullRequests: [open('A'), open('B')], unproposed: [] });
  decideNext(test.run);
  const wait = (owner: string, until: string, isSettled = false) =>
    test.want(owner, { kind: 'pull-request', until, isSettled });
  for (const owner of [FIRST, SECOND]) wait(owner, 'rest');
  return { test, wait };
}

test('only one at a time has its turn to be proven and merged', () => {
  const { test, wait } = following();
  const [first, second] = [wait(FIRST, 'turn'), wait(SECOND, 'turn')];
  expect(test.granted(first)).toMatchObject({ stories: ['A'], hasChanged: false });
  expect(test.granted(second)).toBeUndefined();
  wait(FIRST, 'rest');
  expect(test.granted(second)).toMatchObject({ stories: ['B'], hasChanged: false });
});

test('the run ends once all wait only for reviewers', () => {
  const { test, wait } = following();
  const first = wait(FIRST, 'change', true);
  wait(SECOND, 'change');
  expect(test.granted(first)).toBeUndefined();
  const second = wait(SECOND, 'change', true);
  expect([first, second].map((request) => test.granted(request)?.isRunOver)).toEqual([true, true]);
});

test('a run that watches stays with them', () => {
  const { test, wait } = following({ watch: true });
  const requests = [wait(FIRST, 'change', true), wait(SECOND, 'change', true)];
  expect(requests.map((request) => test.granted(request))).toEqual([undefined, undefined]);
});

test('a paused run gives no turn until it is resumed', () => {
  const { test, wait } = following();
  test.signal('pause');
  const turn = wait(FIRST, 'turn');
  expect(test.granted(turn)).toBeUndefined();
  test.signal('resume');
  expect(test.granted(turn)).toBeDefined();
});

test('one that a person has given up on is not started again', () => {
  const { test } = following();
  test.report(FIRST, { type: 'ended', outcome: { kind: 'halted', reason: 'Rejected' } });
  expect(test.run.pullRequests[0]).toMatchObject({ isStuck: true, reason: 'Rejected', starts: 1 });
  expect(test.run.children.map(({ owner }) => owner)).toEqual([SECOND]);
});
