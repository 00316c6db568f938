// An opened run with no Temporal. A `TestRun` drives it step by step, and the simulator plays it to its end.
import type { ChildRequest } from '../../src/domain/workflow-messages.ts';
import type { AgentRef, Policy } from '../../src/domain/workflow-policy.ts';
import { newRun, type RunState } from '../../src/scheduler/run-state.ts';
import { addWaves } from '../../src/scheduler/waves.ts';

export const PLAIN: AgentRef = { key: 'plain', provider: 'plain', cappable: false };
export const CAPPABLE: AgentRef = { key: 'cappable', provider: 'cappable', cappable: true };

export interface Seed {
  id: string;
  wave?: string;
  dependsOn?: string[];
  priority?: number;
  paths?: string[];
}

export interface Staging extends Partial<Omit<Policy, 'budget'>> {
  budget?: Partial<Policy['budget']>;
  steps?: string[];
  checkpoints?: boolean;
  epoch?: string;
}

export function stageRun(seeds: Seed[], staging: Staging = {}): RunState {
  const { concurrency = 8, budget, steps = [], checkpoints = false, epoch = 'epoch-0001', ...rest } = staging;
  const policy = {
    concurrency,
    checkConcurrency: concurrency,
    sweep: 'never',
    budget: { story: {}, ...budget },
    repositories: { '.': { steps, cast: { usual: PLAIN, roles: {} } } },
    ...rest,
  } as Policy;
  const run = newRun({ runId: 'run', epoch, rules: 'rules', searchable: false }, policy, { '.': 'base' }, 0);
  const waveOf = ({ wave = '1' }: Seed) => wave;
  addWaves(
    run,
    [...new Set(seeds.map(waveOf))].map((name) => ({
      name,
      purpose: 'backlog',
      checkpoint: checkpoints,
      stories: seeds
        .filter((seed) => waveOf(seed) === name)
        .map(({ id, dependsOn = [], priority = 3, paths = [] }) => ({
          id,
          dependsOn,
          priority,
          paths,
          repository: '.',
        })),
    })),
  );
  return run;
}

export function turnFor(role: string, fields: Partial<ChildRequest<'turn'>> = {}): ChildRequest {
  return { kind: 'turn', role, actors: [PLAIN], repository: '.', step: 'implementing', ...fields };
}
