import os from 'node:os';

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // Each of these has a script of its own: `test:agents`, `test:screens` and `test:long`.
  testPathIgnorePatterns: ['/test/agents/large/', '/test/screens/', '/test/long/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  // End-to-end tests wait a good deal, so it pays to have more workers than cores.
  maxWorkers: Math.min(os.availableParallelism() + 1, 6),
  testSequencer: '<rootDir>/test/support/slow-first.js',
  // A backstop against hangs; no test asserts on time.
  testTimeout: 360_000,
};
