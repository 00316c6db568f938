import { soak } from '../../bench/soak/soak.ts';
import { testWith } from '../support/needs.ts';

testWith(['bwrap', 'micromamba'])('a short soak loses, doubles, repeats and leaves nothing', async () => {
  const { kills, faults } = await soak({ stories: 2, kills: 7, seed: 1, isConfined: true, pollMs: 500 });

  expect(kills).toHaveLength(7);
  expect(Object.entries(faults).filter(([, found]) => found.length > 0)).toEqual([]);
});
