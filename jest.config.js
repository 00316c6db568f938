export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // The larger agent CLIs run under `npm run test:agents`, and what needs tmux and Chromium under `test:screens`.
  testPathIgnorePatterns: ['/node_modules/', '/test/agents/large/', '/test/screens/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  // A backstop against hangs; no test asserts on time.
  testTimeout: 240_000,
};
