import fc from 'fast-check';
import { chainLengths, formWaves, graphFaults, selectedIds } from '../../src/domain/story-graph.ts';
import { newStory } from '../../src/domain/story.ts';

const story = (id, dependsOn = [], fields = {}) =>
  newStory({ id, title: id, hash: id, dependsOn, ...fields });
const excluded = (runsIfNamed) => ({ status: { state: 'excluded', reason: 'it is in review', runsIfNamed } });
const select = (stories, selection) => [
  ...selectedIds(stories, formWaves(stories, 2), { stories: [], waves: [], ...selection }),
];

test('names repeated ids, unknown dependencies and each cycle', () => {
  const stories = [
    story('a', ['b']),
    story('b', ['c']),
    story('c', ['b', 'x', 'old']),
    story('d', ['d']),
    story('a'),
  ];
  expect(graphFaults(stories, new Set(['old'])).map(({ cause }) => cause)).toEqual([
    'The id a is repeated.',
    'c depends on x, which is not a story.',
    'Circular dependency: b → c → b.',
    'Circular dependency: d → d.',
  ]);
});

test('measures a chain far longer than the call stack', () => {
  const chain = Array.from({ length: 20_000 }, (_, i) => story(`s${i}`, i ? [`s${i - 1}`] : [])).reverse();
  expect(graphFaults(chain)).toEqual([]);
  expect(chainLengths(chain).get('s0')).toBe(20_000);
});

test('epics are sorted by dependency, and those that need each other are one wave', () => {
  const stories = [
    story('a', ['b'], { epic: 'late' }),
    story('b', ['c'], { epic: 'x' }),
    story('c', [], { epic: '1' }),
    story('d', ['b'], { epic: '1' }),
    story('e'),
  ];
  expect(formWaves(stories, 8)).toEqual([
    { name: 'x+1', stories: ['c', 'b', 'd'] },
    { name: 'late', stories: ['a'] },
    { name: '2', stories: ['e'] },
  ]);
  expect(select(stories, { waves: ['x'] }).sort()).toEqual(['b', 'c', 'd']);
});

test('a selection brings in open dependencies, and may name what runs only if named', () => {
  const stories = [
    story('done', [], { status: { state: 'done' } }),
    story('a'),
    story('b', ['a', 'done'], excluded(true)),
    story('c', [], excluded(false)),
  ];
  expect(select(stories, {})).toEqual(['a']);
  expect(select(stories, { stories: ['b', 'done'] })).toEqual(['b', 'a']);
  expect(() => select(stories, { stories: ['c', 'z'], waves: ['9'] })).toThrow(
    /in review[^]*story z[^]*wave 9/,
  );
});

test('maxStories goes by priority, and spends no place on a blocked story', () => {
  const stories = [
    story('held', [], excluded(true)),
    story('blocked', ['held'], { priority: 0 }),
    story('a'),
    story('b'),
    story('urgent', ['b'], { priority: 1 }),
  ];
  expect(select(stories, { maxStories: 2 })).toEqual(['b', 'urgent']);
});

test('in any graph, waves and selections put each story after its dependencies', () => {
  const shape = fc.record({
    on: fc.array(fc.nat(), { maxLength: 3 }),
    priority: fc.nat(3),
    epic: fc.constantFrom(undefined, 'x', 'y'),
  });
  const property = fc.property(
    fc.array(shape, { maxLength: 25 }),
    fc.integer({ min: 1, max: 9 }),
    (shapes, size) => {
      const stories = shapes
        .map(({ on, ...fields }, i) => story(`s${i}`, i ? on.map((n) => `s${n % i}`) : [], fields))
        .reverse();
      const inWaves = formWaves(stories, size).flatMap((wave) => wave.stories);
      const selected = select(stories, { maxStories: size });
      expect(inWaves.toSorted()).toEqual(stories.map(({ id }) => id).sort());
      expect(selected).toHaveLength(Math.min(size, stories.length));
      for (const order of [inWaves, selected])
        for (const { id, dependsOn } of stories.filter(({ id }) => order.includes(id)))
          expect(order.slice(0, order.indexOf(id))).toEqual(expect.arrayContaining(dependsOn));
    },
  );
  fc.assert(property, { seed: 6, numRuns: 200 });
});
