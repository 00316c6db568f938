// What a simulation plays: a backlog, settings, and how often each thing goes wrong.
import type { Seed, Staging } from '../inputs.ts';
import { Random } from '../../support/random.ts';

export interface SimulatedStory extends Seed {
  /** The paths that its plan names. */
  planned?: string[];
  /** It asks a person before each merge, and hears this. */
  asks?: 'approve' | 'reject';
  /** The files in which each merge in turn finds it in conflict. */
  conflicts?: string[][];
}

/** Each is a probability. */
export interface Chances {
  /** For each agent call. */
  providerFault: number;
  question: number;
  /** For each run of the checks, and each review. */
  red: number;
  /** For each ask that a person settles. */
  rejection: number;
  /** For each update. */
  lostUpdate: number;
  /** For each decision of the run. */
  signal: number;
  termination: number;
  continueAsNew: number;
}

export interface Scenario {
  seed?: number;
  stories: SimulatedStory[];
  settings?: Staging;
  chances?: Partial<Chances>;
}

const PATHS = ['src', 'src/a.js', 'src/b.js', 'docs/**'];
const MINUTE = 60_000;

export function randomScenario(seed: number): Scenario {
  const random = new Random(seed);
  const sometimes = <Value>(value: Value) => (random.chance(0.3) ? value : undefined);
  // A trouble that is in every scenario would hide the others.
  const upTo = (most: number) => (random.chance(0.5) ? random.fraction() * most : 0);
  const waveSize = random.between(1, 6);
  const stories = Array.from({ length: random.between(1, 12) }, (_, index) => ({
    id: `S${index}`,
    wave: String(Math.floor(index / waveSize)),
    dependsOn: random.some(
      Array.from({ length: index }, (_, other) => `S${other}`),
      2,
    ),
    priority: random.between(0, 3),
    paths: sometimes(random.some(PATHS, 2)),
    planned: random.some(PATHS, 2),
    conflicts: sometimes([[random.oneOf(['x', 'y'])], ['x', 'y']].slice(0, random.between(1, 2))),
  }));
  const settings = {
    concurrency: random.between(1, 5),
    checkConcurrency: random.between(1, 3),
    checkpoints: random.chance(0.3),
    askTimeout: sometimes(random.oneOf([0, MINUTE, 60 * MINUTE])),
    outage: random.oneOf([MINUTE, 60 * MINUTE]),
    budget: {
      calls: sometimes(random.between(1, 40)),
      usd: sometimes(random.between(1, 30)),
      time: sometimes(random.between(1, 60) * MINUTE),
      story: { calls: sometimes(random.between(1, 6)) },
    },
  };
  const chances = {
    providerFault: upTo(0.3),
    question: upTo(0.2),
    red: upTo(0.5),
    rejection: upTo(0.4),
    lostUpdate: upTo(0.3),
    signal: upTo(0.15),
    termination: upTo(0.03),
    continueAsNew: upTo(0.2),
  };
  return { seed, stories, settings, chances };
}
