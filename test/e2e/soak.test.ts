import { VICTIMS } from '../../bench/soak/killer.ts';
import { soak } from '../../bench/soak/soak.ts';
import { need } from '../support/needs.ts';

test('a short soak loses, doubles, repeats and leaves nothing', async () => {
  need('bwrap');
  const plan = { stories: 2, kills: 7, seed: 1, victims: VICTIMS, isConfined: true, pollMs: 500 };
  const { kills, faults } = await soak(plan);

  expect(kills).toHaveLength(7);
  expect(Object.entries(faults).filter(([, found]) => found.length > 0)).toEqual([]);
});
