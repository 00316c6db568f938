import { Random } from '../support/random.ts';
import { agentEvents } from './agent-events.ts';
import { backlogs, issues } from './backlogs.ts';
import { testResults } from './test-results.ts';

/** Makes an input for a parser. `check` reads it, and throws if the parser crashes or loses something. */
export type Fuzzer = (random: Random) => { input: string; check: () => unknown };

export const FUZZERS = { backlogs, issues, 'agent-events': agentEvents, 'test-results': testResults };

export function caseOf(name: keyof typeof FUZZERS, seed: number) {
  return FUZZERS[name](new Random(seed));
}
