import { responseTo } from '../../src/client/signals/send-signal.ts';
import { decideNext } from '../../src/scheduler/decide-next.ts';
import { finalView } from '../../src/scheduler/run-view.ts';
import { steer } from '../../src/scheduler/user-signals.ts';
import { stageRun } from './inputs.ts';

function guide(run, times: number) {
  for (let count = 1; count <= times; count++) {
    steer(run, 'guide', { story: 'S1', text: `Advice ${++run.now}` });
    decideNext(run);
  }
}

function patchedRun() {
  return Object.assign(stageRun([{ id: 'S1' }]), { patches: ['bound-decisions'] });
}

test('the newest decisions are kept, and the rest are counted', () => {
  const run = patchedRun();
  guide(run, 300);
  expect(finalView(run).droppedDecisions).toBeUndefined();
  guide(run, 700);
  const { decisions, droppedDecisions } = finalView(run);
  expect(decisions.length).toBeLessThanOrEqual(300);
  expect(decisions.length + droppedDecisions).toBe(1000);
  expect(decisions[0].text).toBe(`Advice ${droppedDecisions + 1}`);
  expect(decisions.at(-1).text).toBe('Advice 1000');
});

test('a run of the first release keeps them all until it takes the patch, even if it is paused', () => {
  const run = stageRun([{ id: 'S1' }]);
  steer(run, 'pause', {});
  guide(run, 499);
  expect(run.decisions).toHaveLength(500);
  run.patches = ['bound-decisions'];
  decideNext(run);
  expect([run.decisions.length, run.droppedDecisions]).toEqual([200, 300]);
});

test('the sender of the signal that causes a drop learns that it was taken', () => {
  const run = patchedRun();
  guide(run, 300);
  const before = structuredClone(finalView(run));
  guide(run, 1);
  expect(run.droppedDecisions).toBe(101);
  expect(responseTo({ name: 'guide', request: 'r1', story: 'S1' }, before, finalView(run))).toEqual({
    kind: 'taken',
  });
});
