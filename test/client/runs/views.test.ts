import { responseTo } from '../../../src/client/signals/send-signal.ts';
import { storiesBlockedBy } from '../../../src/client/runs/stories.ts';
import { cutShort } from '../../../src/domain/run-view-helpers.ts';
import { finalView } from '../../../src/scheduler/run-view.ts';
import { steer } from '../../../src/scheduler/user-signals.ts';
import { TestRun } from '../../scheduler/test-run.ts';
import { ask, START, story, view } from '../report/samples.ts';

test.each([
  ['CANCELLED', 3],
  ['TERMINATED', 3],
  ['FAILED', 1],
  ['TIMED_OUT', 1],
])('a workflow that Temporal closed as %s is stopped, with nothing at work', (fate, exitCode) => {
  const stories = [story('S1', { state: 'landed' }), story('S2', { state: 'implementing' }), story('S3')];
  const ended = cutShort(view({ stories, asks: [ask('a-1'), ask('a-2', { kind: 'action' })] }), fate, START);
  expect(ended).toMatchObject({ phase: 'stopped', exitCode, asks: [{ id: 'a-2' }] });
  expect(ended.stories.map(({ state, reason }) => [state, reason !== undefined])).toEqual([
    ['landed', false],
    ['parked', true],
    ['waiting', true],
  ]);
});

test('from a worker that repeats no request id, only what is new in a view is taken as the response', () => {
  const decision = { at: 1, by: 'ada', verb: 'guide', story: 'S1' };
  const before = view({ decisions: [decision] });
  const respond = (fields) =>
    responseTo({ name: 'guide', request: 'r1', story: 'S1' }, before, { ...before, ...fields });
  const ignored = (text) => ({ notices: [{ at: 2, kind: 'ignored', text }] });
  expect(respond({})).toBeUndefined();
  expect(respond(ignored('Ignored answer: there is no open ask x'))).toBeUndefined();
  expect(respond(ignored('Ignored guide: S1 has landed'))).toMatchObject({ kind: 'ignored' });
  expect(respond({ decisions: [decision, { ...decision, at: 2 }] })).toEqual({ kind: 'taken' });
});

test('of two answers at once, each sender learns what became of its own', () => {
  const play = new TestRun({ stories: 1 });
  play.ask('S1');
  const before = view({});
  const [{ id: ask }] = play.run.asks;
  const signals = ['first', 'second'].map((request) => ({ name: 'approve', request, ask }));
  for (const { name, ...payload } of signals) steer(play.run, name, payload);
  expect(signals.map((signal) => responseTo(signal, before, finalView(play.run))?.kind)).toEqual([
    'taken',
    'ignored',
  ]);
  expect(responseTo({ ...signals[0], request: 'unread' }, before, finalView(play.run))).toBeUndefined();
});

test('a skip blocks dependants at any distance', () => {
  const stories = [
    story('S3', { dependsOn: ['S2'] }),
    story('S2', { dependsOn: ['S1'] }),
    story('S1'),
    story('S4'),
  ];
  expect(storiesBlockedBy(view({ stories }), 'S1')).toEqual(['S2', 'S3']);
});
