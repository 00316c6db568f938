import { KeepAwake } from '../../src/activities/keep-awake.ts';

const HOUR = 3_600_000;
const run = (fields = {}) => ({ phase: 'running' as const, asks: [], pauses: [], ...fields });
const ASKING = run({ asks: [{ kind: 'question' }] });

function machine() {
  let isHeld = false;
  const keeper = new KeepAwake({ hold: () => (isHeld = true), release: () => (isHeld = false) });
  return (...look: Parameters<KeepAwake['update']>) => {
    keeper.update(...look);
    return isHeld;
  };
}

test.each([
  ['a run with nothing in its way', run(), false, true],
  ['a run that waits for a person', ASKING, false, false],
  ['a run that asks, and has a step under way', ASKING, true, true],
  ['a paused run', run({ phase: 'paused' }), false, false],
  ['a limit that resets tonight', run({ pauses: [{ until: 5 * HOUR }] }), false, true],
  ['a limit that resets in three days', run({ pauses: [{ until: 72 * HOUR }] }), false, false],
  ['an outage that began tonight', run({ asks: [{ kind: 'machine', raisedAt: -HOUR }] }), false, true],
  ['an outage of a day', run({ asks: [{ kind: 'machine', raisedAt: -24 * HOUR }] }), false, false],
  ["a step of another machine's run", undefined, true, true],
  ['no run', undefined, false, false],
])('%s', (_, view, isTakingSteps, staysAwake) => {
  expect(machine()(view, isTakingSteps, 0)).toBe(staysAwake);
});

test('a short gap between steps is bridged, and the end of the run is not', () => {
  const isAwake = machine();
  isAwake(ASKING, true, 0);
  expect([isAwake(ASKING, false, 2000), isAwake(ASKING, false, HOUR)]).toEqual([true, false]);
  isAwake(run(), true, HOUR);
  expect(isAwake(undefined, false, HOUR + 1)).toBe(false);
});
