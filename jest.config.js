import os from 'node:os';
import which from 'which';

const hasOneOf = (...names) => names.some((name) => which.sync(name, { nothrow: true }));
// CI leaves nothing out, so a missing program fails there.
const testsScreens =
  process.env.CI || (hasOneOf('tmux') && hasOneOf('chromium', 'chromium-browser', 'google-chrome'));
if (!testsScreens) console.error('Leaving out test/screens, which needs tmux and Chromium.');

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: testsScreens ? [] : ['/test/screens/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  // End-to-end tests wait a good deal, so it pays to have more workers than cores.
  maxWorkers: Math.min(os.availableParallelism() + 1, 6),
  testSequencer: '<rootDir>/test/support/slow-first.js',
  // A backstop against hangs; no test asserts on time.
  testTimeout: 360_000,
};
