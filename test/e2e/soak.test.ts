import { soak } from '../../bench/soak/soak.ts';

test('a short soak loses, doubles, repeats and leaves nothing', async () => {
  const { kills, faults } = await soak({ stories: 4, kills: 5, seed: 1 });

  expect(Object.values(kills).reduce((sum, times) => sum + times)).toBe(5);
  expect(faults).toEqual({ lost: [], landedTwice: [], repeated: [], strays: [] });
});
