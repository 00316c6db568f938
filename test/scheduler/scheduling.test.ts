import fc from 'fast-check';
import { pathsOverlap } from '../../src/domain/path-patterns.ts';
import { type Part, simulate } from './simulator.ts';

/** The most stories that were writing at one moment. */
function mostWriters(parts: Part[], concurrency = 4) {
  let most = 0;
  simulate(parts, { concurrency, watch: (_, { writing }) => (most = Math.max(most, writing.size)) });
  return most;
}

function overlapsIn(calls: Map<string, string[]>) {
  const all = [...calls];
  return all.flatMap(([a, ours], index) =>
    all.slice(index + 1).flatMap(([b, theirs]) => (pathsOverlap(ours, theirs) ? [`${a} and ${b}`] : [])),
  );
}

test('priority goes first, and then the longest remaining chain', () => {
  const parts = [
    { id: 'alone' },
    { id: 'root' },
    { id: 'leaf', dependsOn: ['root'] },
    { id: 'urgent', priority: 1 },
  ];
  expect(simulate(parts, { concurrency: 1 }).started.slice(0, 3)).toEqual(['urgent', 'root', 'alone']);
});

test('every slot is used, and unknown paths overlap nothing', () => {
  expect(mostWriters([{ id: 'A' }, { id: 'B' }, { id: 'C', paths: ['**'] }, { id: 'D' }], 3)).toBe(3);
});

test('stories whose paths or planned paths overlap write one at a time', () => {
  expect(
    mostWriters([
      { id: 'A', paths: ['src/**'] },
      { id: 'B', plans: [['src/b.js']] },
    ]),
  ).toBe(1);
  expect(
    mostWriters([
      { id: 'A', paths: ['lib/**'] },
      { id: 'B', plans: [['src/b.js']] },
    ]),
  ).toBe(2);
});

test('a story that asks holds up neither its paths, nor a later wave, nor the review of what has landed', () => {
  const { landed, reviewed } = simulate([
    { id: 'asks', paths: ['src'], asks: 'approve' },
    { id: 'beside', paths: ['src'] },
    { id: 'later', wave: '2' },
  ]);
  expect([landed.at(-1), reviewed.at(-1)]).toEqual(['asks', 'asks']);
});

test('a story that is given up blocks its dependants and no others', () => {
  const { view } = simulate([{ id: 'A', asks: 'reject' }, { id: 'B', dependsOn: ['A'] }, { id: 'C' }]);
  expect(view.stories.map(({ state }) => state)).toEqual(['parked', 'blocked', 'landed']);
  expect(view.exitCode).toBe(1);
});

test('in any order of events, every run ends, passes no limit and accounts for every story', () => {
  const paths = fc.subarray(['src', 'src/a.js', 'src/b.js', 'docs/**'], { maxLength: 2 });
  const files = fc.subarray(['x', 'y', 'z'], { minLength: 1 });
  const part = fc.record({
    after: fc.array(fc.nat(), { maxLength: 2 }),
    priority: fc.nat(3),
    paths: fc.oneof(fc.constant<string[]>([]), paths),
    plans: fc.array(paths, { minLength: 1, maxLength: 2 }),
    asks: fc.constantFrom(undefined, undefined, undefined, 'approve' as const, 'reject' as const),
    conflicts: fc.array(files, { maxLength: 2 }),
  });
  const backlog = fc.array(part, { minLength: 1, maxLength: 20, size: 'max' }).map((parts) =>
    parts.map(({ after, ...rest }, index) => ({
      ...rest,
      id: `S${index}`,
      wave: String(Math.floor(index / 4)),
      dependsOn: index === 0 ? [] : after.map((other) => `S${other % index}`),
    })),
  );
  const settings = fc.record({
    concurrency: fc.integer({ min: 1, max: 4 }),
    calls: fc.option(fc.integer({ min: 1, max: 40 }), { nil: undefined, freq: 2 }),
    checkpoints: fc.boolean(),
    attended: fc.boolean(),
    choices: fc.array(fc.nat(20), { minLength: 1 }),
  });

  fc.assert(
    fc.property(backlog, settings, (parts, options) => {
      const faults = new Set<string>();
      const { view, started, landed, reviewed } = simulate(parts, {
        ...options,
        watch(run, { writing, log }) {
          if (run.turns.length > options.concurrency) faults.add('too many calls at once');
          if (run.children.filter(({ kind }) => kind === 'merge').length > 1) faults.add('two merges');
          for (const pair of overlapsIn(writing)) faults.add(`${pair} write the same paths`);
          for (const { id, dependsOn } of parts.filter(({ id }) => log.started.includes(id)))
            if (!dependsOn.every((other) => log.landed.includes(other))) faults.add(`${id} started early`);
        },
      });

      expect([...faults]).toEqual([]);
      expect(view.usage.calls).toBeLessThanOrEqual(options.calls ?? Infinity);
      for (const ids of [started, landed, reviewed]) expect(ids).toEqual([...new Set(ids)]);
      expect(view.stories.filter(({ state, reason }) => state !== 'landed' && !reason)).toEqual([]);
      if (view.exitCode === 0) expect(reviewed).toHaveLength(parts.length);
      if (options.calls !== undefined) return;
      expect(reviewed.sort()).toEqual(landed.sort());
      expect(view.stories.filter(({ state }) => state === 'waiting')).toEqual([]);
      expect(view.exitCode).toBe(parts.some(({ asks }) => asks === 'reject') ? 1 : 0);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('conflicts are resolved side by side only in different files', () => {
  const mostResolvers = (...files: string[]) => {
    let most = 0;
    const parts = files.map((file, index) => ({ id: `S${index}`, conflicts: [[file]] }));
    simulate(parts, { watch: (_, { resolving }) => (most = Math.max(most, resolving.size)) });
    return most;
  };
  expect(mostResolvers('x', 'x', 'x')).toBe(1);
  expect(mostResolvers('x', 'y', 'z')).toBeGreaterThan(1);
});
