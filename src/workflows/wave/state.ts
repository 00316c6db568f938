import type { Call } from '../../domain/agent-call.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import type { EvidenceFile, WaveEnd, WaveIdle, WaveInput } from '../../domain/workflow-messages.ts';
import type { RepositoryPolicy } from '../../domain/workflow-policy.ts';
import type { Child } from '../child/child.ts';

export interface WaveContext extends Pick<WaveIdle, 'landed' | 'tips'> {
  readonly child: Child;
  readonly input: WaveInput;
  fixRounds: number;
}

/** Waits until the wave's stories have ended and what they landed is reviewed. */
export type FinishStories = (wave: WaveContext) => Promise<WaveEnd>;

export function repositoryPolicyOf({ input }: WaveContext, repository = HOME_REPOSITORY): RepositoryPolicy {
  const policy = input.policies[repository];
  if (!policy) throw new Error(`The run has no repository ${repository}`);
  return policy;
}

export function waveCall(
  { input, fixRounds }: WaveContext,
  role: string,
  material: EvidenceFile,
  repository = HOME_REPOSITORY,
): Call {
  return {
    role,
    writes: false,
    subject: { kind: 'wave', id: input.wave },
    repository,
    attempt: fixRounds + 1,
    exhibits: { material: [material] },
  };
}
