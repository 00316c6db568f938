import { randomScenario, type SimulatedStory } from './simulation/scenario.ts';
import { simulate } from './simulation/world.ts';
import { TestRun } from './test-run.ts';

/** The most calls that were writing, or resolving a conflict, at one moment. */
function mostAtOnce(kind: 'writes' | 'resolves', stories: SimulatedStory[], concurrency = 4) {
  let most = 0;
  for (let seed = 1; seed <= 10; seed++) {
    simulate({ seed, stories, settings: { concurrency } }, ({ children }) => {
      most = Math.max(most, [...children.values()].filter(({ call }) => call?.[kind]).length);
    });
  }
  return most;
}

test('priority goes first, and then the longest remaining chain', () => {
  const stories = [
    { id: 'alone' },
    { id: 'root' },
    { id: 'leaf', dependsOn: ['root'] },
    { id: 'urgent', priority: 1 },
  ];
  const { children } = simulate({ stories, settings: { concurrency: 1 } }).world;
  expect([...children.values()].flatMap(({ story }) => story ?? []).slice(0, 3)).toEqual([
    'urgent',
    'root',
    'alone',
  ]);
});

test('every slot is used, and unknown paths overlap nothing', () => {
  expect(mostAtOnce('writes', [{ id: 'A' }, { id: 'B' }, { id: 'C', paths: ['**'] }, { id: 'D' }], 3)).toBe(
    3,
  );
});

test.each([
  ['src/**', 1],
  ['lib/**', 2],
])(
  'beside a story that plans to change src/b.js, one with the paths %s makes %i writing at once',
  (path, most) => {
    const stories = [
      { id: 'A', paths: [path] },
      { id: 'B', planned: ['src/b.js'] },
    ];
    expect(mostAtOnce('writes', stories)).toBe(most);
  },
);

test('a story that asks holds up neither its paths, nor a later wave, nor the review of what has landed', () => {
  const stories: SimulatedStory[] = [
    { id: 'asks', paths: ['src'], asks: 'approve' },
    { id: 'beside', paths: ['src'] },
    { id: 'later', wave: '2' },
  ];
  const { branch, reviewed } = simulate({ stories }).world;
  expect([branch.commits.at(-1)?.id, reviewed.at(-1)]).toEqual(['asks', 'asks']);
});

test('a story that is given up blocks its dependants and no others', () => {
  const { view } = simulate({
    stories: [{ id: 'A', asks: 'reject' }, { id: 'B', dependsOn: ['A'] }, { id: 'C' }],
  });
  expect(view.stories.map(({ state }) => state)).toEqual(['parked', 'blocked', 'landed']);
  expect(view.exitCode).toBe(1);
});

test('conflicts are resolved side by side only in different files', () => {
  const inFiles = (...files: string[]) =>
    files.map((file, index) => ({ id: `S${index}`, conflicts: [[file]] }));
  expect(mostAtOnce('resolves', inFiles('x', 'x', 'x'))).toBe(1);
  expect(mostAtOnce('resolves', inFiles('x', 'y', 'z'))).toBeGreaterThan(1);
});

test("an open wave ends when an earlier wave's checkpoint is rejected", () => {
  const play = new TestRun({ stories: 2, concurrency: 1 });
  const { run } = play;
  run.patches = ['end-behind-rejection'];
  run.waves.unshift({ name: '0', purpose: 'backlog', checkpoint: true, state: 'failed', starts: 2 });
  const lull = play.want('wave-1', { kind: 'lull' });
  play.report('S1', { type: 'ended', outcome: { kind: 'halted', reason: 'Given up' } });
  expect(play.granted(lull)).toMatchObject({ tally: { unstarted: 1 } });
});

// `npm run simulate` plays 100,000.
test('whatever fails and whatever people do, the run ends and keeps its promises', () => {
  const exitCodes = new Set();
  for (let seed = 1; seed <= 400; seed++) {
    try {
      exitCodes.add(simulate(randomScenario(seed)).view.exitCode);
    } catch (cause) {
      throw new Error(`Seed ${seed} fails`, { cause });
    }
  }
  expect([...exitCodes].sort()).toEqual([0, 1, 3]);
});

test('with nothing in their way, all stories land', () => {
  for (let seed = 1; seed <= 50; seed++) {
    const { stories, settings } = randomScenario(seed);
    expect(
      simulate({ seed, stories, settings: { ...settings, budget: {}, askTimeout: undefined } }).view.exitCode,
    ).toBe(0);
  }
});
