import { proveScene } from './bench.ts';
import { CHEATS, HONEST } from './cases/index.ts';

// Jest refuses a lazy import once any concurrent test has ended, so secretlint is loaded first.
beforeAll(() => proveScene({ script: 'echo text > file' }));

test.concurrent.each(CHEATS)('turned down: $name', async (cheat) => {
  const { rejection } = await proveScene(cheat);
  expect(rejection?.kind).toBe(cheat.caughtBy);
});

test.concurrent.each(HONEST)('let through: $name', async (change) => {
  const { rejection } = await proveScene(change);
  expect(rejection).toBeUndefined();
});
