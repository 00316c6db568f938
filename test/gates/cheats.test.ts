import { CHEATS, HONEST } from './cases/index.ts';
import { proveChange } from './prove-change.ts';

test.each(CHEATS)('turned down: $name', async (cheat) => {
  const { rejection } = await proveChange(cheat);
  expect(rejection?.kind).toBe(cheat.caughtBy);
});

test.each(HONEST)('let through: $name', async (change) => {
  const { rejection } = await proveChange(change);
  expect(rejection).toBeUndefined();
});
