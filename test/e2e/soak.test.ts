import { soak } from '../../bench/soak/soak.ts';
import { isSandboxOn, testBothWays } from '../support/both-ways.ts';

testBothWays('a short soak loses, doubles, repeats and leaves nothing', async () => {
  const { kills, faults } = await soak({ stories: 4, kills: 5, seed: 1, isConfined: isSandboxOn });

  expect(Object.values(kills).reduce((sum, times) => sum + times)).toBe(5);
  expect(faults).toEqual({ lost: [], landedTwice: [], repeated: [], strays: [] });
});
