import { closeUpdate, receiveMessage } from '../../src/scheduler/child-messages.ts';
import { decideNext } from '../../src/scheduler/decide-next.ts';
import { turnFor } from './inputs.ts';
import { TestRun } from './test-run.ts';

const message = ({ run }: TestRun, number: number, ...reports) => ({
  epoch: run.epoch,
  from: 'story-S1',
  number,
  reports,
});
const wantTurn = { type: 'want', id: 1, want: turnFor('implement', { isAttempt: true }) };
const GRANT = { type: 'grant', id: 1 };

function update({ run }: TestRun, sent) {
  receiveMessage(run, sent, 'update');
  decideNext(run);
  return closeUpdate(run, sent);
}

test('an update carries the reply, and no signal is sent', () => {
  const play = new TestRun({ stories: 1 });
  expect(update(play, message(play, 1, wantTurn))).toMatchObject(GRANT);
  expect(play.replies()).toEqual([]);
});

test('a request that must wait gets its reply by signal', () => {
  const play = new TestRun({ stories: 1 });
  play.signal('pause');
  expect(update(play, message(play, 1, wantTurn))).toBeUndefined();
  play.signal('resume');
  expect(play.replies()).toMatchObject([GRANT]);
});

test('an update that comes again gets the same grant, and spends no second attempt or slot', () => {
  const play = new TestRun({ stories: 1 });
  play.signal('guide', { story: 'S1', text: 'Use tabs' });
  const sent = message(play, 1, wantTurn);
  const first = update(play, sent);
  expect(first).toMatchObject({ grant: { guidance: [expect.stringContaining('Use tabs')] } });
  expect(update(play, sent)).toEqual(first);
  expect(play.row('S1').attempts).toBe(1);
  expect(play.run.turns).toHaveLength(1);
});

test.each([
  ['update', 'signal'],
  ['signal', 'update'],
] as const)('when the child has given up on an update, the reply goes by signal: %s, then %s', (...order) => {
  const play = new TestRun({ stories: 1 });
  const sent = message(play, 1, wantTurn);
  for (const via of order) receiveMessage(play.run, sent, via);
  decideNext(play.run);
  expect(play.replies()).toMatchObject([GRANT]);
  expect(play.run.turns).toHaveLength(1);
});

test('an update that is overtaken by the next message changes nothing', () => {
  const play = new TestRun({ stories: 1 });
  receiveMessage(play.run, message(play, 2, { type: 'step', step: 'judging' }));
  update(play, message(play, 1, { type: 'step', step: 'checking' }));
  expect(play.row('S1').state).toBe('judging');
});

test('a child may end in the place of a message that it has sent, and a request after its end is refused', () => {
  const play = new TestRun({ stories: 1 });
  update(play, message(play, 1, wantTurn));
  update(play, message(play, 1, { type: 'ended', outcome: { kind: 'cut-off', reason: 'Cancelled' } }));
  expect(play.row('S1').state).toBe('parked');
  expect(play.run.turns).toEqual([]);
  expect(update(play, message(play, 1, wantTurn))).toMatchObject({ type: 'halt', id: 1 });
});
