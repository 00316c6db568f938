import { proveScene } from './bench.ts';
import { CHEATS, HONEST } from './cases/index.ts';

test.each(CHEATS)('turned down: $name', async (cheat) => {
  const { rejection } = await proveScene(cheat);
  expect(rejection?.kind).toBe(cheat.caughtBy);
});

test.each(HONEST)('let through: $name', async (change) => {
  const { rejection } = await proveScene(change);
  expect(rejection).toBeUndefined();
});
