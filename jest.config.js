import os from 'node:os';

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // The larger agent CLIs run under `npm run test:agents`, and what needs tmux and Chromium under `test:screens`.
  testPathIgnorePatterns: ['/node_modules/', '/test/agents/large/', '/test/screens/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  // End-to-end tests wait a good deal, so it pays to have more workers than cores.
  maxWorkers: Math.min(os.availableParallelism() + 1, 6),
  // A backstop against hangs; no test asserts on time.
  testTimeout: 360_000,
};
