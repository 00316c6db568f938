import os from 'node:os';

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  // End-to-end tests wait a good deal, so it pays to have more workers than cores.
  maxWorkers: Math.min(os.availableParallelism() + 1, 6),
  testEnvironment: '<rootDir>/test/support/environment.js',
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // A backstop against hangs; no test asserts on time.
  testTimeout: 360_000,
};
