import { cutShort } from '../../src/runs/outcome.ts';
import { responseTo } from '../../src/runs/signal.ts';
import { dependantsOf } from '../../src/runs/stories.ts';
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

test('only what is new in a view is taken as the response to a signal', () => {
  const decision = { at: 1, by: 'ada', verb: 'guide', story: 'S1' };
  const before = view({ decisions: [decision] });
  const respond = (fields) => responseTo('guide', { story: 'S1' }, before, { ...before, ...fields });
  const ignored = (text) => ({ notices: [{ at: 2, kind: 'ignored', text }] });
  expect(respond({})).toBeUndefined();
  expect(respond(ignored('Ignored answer: there is no open ask x'))).toBeUndefined();
  expect(respond(ignored('Ignored guide: S1 has landed'))).toMatchObject({ kind: 'ignored' });
  expect(respond({ decisions: [decision, { ...decision, at: 2 }] })).toEqual({ kind: 'taken' });
});

test('a skip blocks dependants at any distance', () => {
  const stories = [
    story('S3', { dependsOn: ['S2'] }),
    story('S2', { dependsOn: ['S1'] }),
    story('S1'),
    story('S4'),
  ];
  expect(dependantsOf(view({ stories }), 'S1')).toEqual(['S2', 'S3']);
});
