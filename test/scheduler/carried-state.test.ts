import { fromCarried, STATE_VERSION, toCarried } from '../../src/scheduler/carried-state.ts';
import { reviseGraph } from '../../src/scheduler/stories.ts';
import { savedHistories, valuesOf } from '../support/histories.ts';
import { TestRun } from './test-run.ts';

const overTheWire = (value) => JSON.parse(JSON.stringify(value));

const released = savedHistories()
  .filter(({ name }) => name.startsWith('62eec09'))
  .flatMap(({ history }) => valuesOf(history.events[0].workflowExecutionStartedEventAttributes.input))
  .flatMap((input) => input.carried ?? []);

test("the first release's state is read, with nothing lost and no field of today's missing", () => {
  expect(released.some(({ children }) => children.length > 0)).toBe(true);
  const fields = Object.keys(overTheWire(new TestRun({ stories: 1 }).run));
  for (const carried of released) {
    expect(carried).not.toHaveProperty('version');
    const run = fromCarried(carried);
    expect(Object.keys(run)).toEqual(expect.arrayContaining(fields));
    expect(toCarried(run)).toMatchObject({ ...carried, version: STATE_VERSION });
  }
});

test("today's state comes through as it was", () => {
  const play = new TestRun({ stories: 3 });
  play.wantTurn('S1');
  play.ask('S2');
  expect(fromCarried(overTheWire(toCarried(play.run)))).toEqual(play.run);
});

test('the state of a newer release is refused', () => {
  const newer = { ...released[0], version: STATE_VERSION + 1 };
  expect(() => fromCarried(newer)).toThrow(`has version ${STATE_VERSION + 1}`);
});

test('a story that the first release blocked is freed with its blocker, and one that the ledger holds is not', () => {
  const { run } = new TestRun({ stories: 3 });
  const [first, second, third] = run.stories.values();
  const stories = [
    { ...first, state: 'waiting' },
    { ...second, state: 'blocked', dependsOn: ['S1'], reason: 'Needs S1, which is parked' },
    { ...third, state: 'blocked', reason: 'Held back by ledger entry L-1: run `tidemill sweep`' },
  ];
  const migrated = fromCarried({ ...toCarried(run), version: undefined, stories });
  reviseGraph(migrated);
  expect([...migrated.stories.values()].map(({ state }) => state)).toEqual(['waiting', 'waiting', 'blocked']);
});
