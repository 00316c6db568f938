import { isOver, nextDeadline } from '../../src/scheduler/decide-next.ts';
import { PATCHES } from '../../src/scheduler/patches.ts';
import { TestRun } from './test-run.ts';

const HOUR = 3_600_000;

function playing(options) {
  const play = new TestRun(options);
  play.run.patches = [...PATCHES];
  play.want('wave-1', { kind: 'lull' });
  return play;
}

test('time in which everything waits for a person is not taken from the budget', () => {
  const play = playing({ stories: 1, budget: { time: HOUR } });
  const { id } = play.ask('S1');
  play.wait(10 * HOUR);
  play.signal('approve', { ask: id });
  const turn = play.wantTurn('S1');
  expect(play.granted(turn)).toBeDefined();

  play.wait(HOUR);
  play.spend('S1', turn);
  expect(play.granted(play.wantTurn('S1'))).toBeUndefined();
  expect(play.run.asks).toMatchObject([{ kind: 'budget' }]);
});

test('it is taken while another story works', () => {
  const play = playing({ stories: 2, budget: { time: HOUR } });
  const turn = play.wantTurn('S2');
  play.ask('S1');
  play.wait(2 * HOUR);
  play.spend('S2', turn);
  expect(play.granted(play.wantTurn('S2'))).toBeUndefined();
});

test('a run that watches gets its budget anew after 24 hours, without what a person had added', () => {
  const play = playing({ stories: 1, watch: true, askTimeout: 0, budget: { calls: 1 } });
  play.spend('S1', play.wantTurn('S1'));
  const second = play.wantTurn('S1');
  play.signal('approve', { ask: play.run.asks[0]!.id });
  play.spend('S1', second);
  const third = play.wantTurn('S1');
  expect(nextDeadline(play.run)?.at).toBe(24 * HOUR);

  play.wait(23 * HOUR);
  expect(play.granted(third)).toBeUndefined();
  expect(isOver(play.run)).toBe(false);
  play.wait(HOUR);
  expect(play.run.asks).toEqual([]);
  expect(play.granted(third)).toBeDefined();
  play.spend('S1', third);
  expect(play.granted(play.wantTurn('S1'))).toBeUndefined();
});
