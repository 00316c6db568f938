import type { Origin } from '../../activities/wave/proposals.ts';
import type { Breakdown, Call } from '../../domain/call.ts';
import type { RepositoryPolicy } from '../../domain/policy.ts';
import type { Exhibit, Lull, StorySeed, Tally, WaveInput } from '../../domain/protocol.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import type { Child } from '../child/child.ts';
import { Halted } from '../child/link.ts';
import { consult } from '../child/panel.ts';

export interface Wave extends Pick<Lull, 'landed' | 'tips'> {
  readonly child: Child;
  readonly input: WaveInput;
  fixRounds: number;
}

/** Waits until the wave's stories have ended and what they landed is reviewed. */
export type SeeThrough = (wave: Wave) => Promise<Tally>;

export function policyOf({ input }: Wave, repository = HOME_REPOSITORY): RepositoryPolicy {
  const policy = input.policies[repository];
  if (!policy) throw new Error(`The run has no repository ${repository}`);
  return policy;
}

export function callOn(
  { input, fixRounds }: Wave,
  role: string,
  material: Exhibit[],
  repository = HOME_REPOSITORY,
): Call {
  return {
    role,
    writes: false,
    subject: { kind: 'wave', id: input.wave },
    repository,
    attempt: fixRounds + 1,
    exhibits: { material },
  };
}

/** Has `decompose` propose stories, and gives the step that holds its reply. */
export async function decompose(wave: Wave, breakdown: Breakdown, material: Exhibit[]): Promise<number> {
  const answer = await consult(wave.child, policyOf(wave).cast, {
    ...callOn(wave, 'decompose', material),
    breakdown,
  });
  if (answer?.kind !== 'ok')
    throw new Halted(`No stories were proposed${answer ? `: ${answer.summary}` : ''}`);
  return answer.step;
}

/** Turns the material into new stories, approved by a person where plans must be. */
export async function proposeStories(wave: Wave, origin: Origin, material: Exhibit[]): Promise<StorySeed[]> {
  const { child } = wave;
  for (;;) {
    const reply = await decompose(wave, origin.breakdown, material);
    if (policyOf(wave).approve.includes('plan')) {
      const evidence = await child.step('show the stories', (activities, step) =>
        activities.exhibitProposal(step, reply),
      );
      const choices = { approve: 'run these stories', reject: 'have them planned again, with your reason' };
      const { verb } = await child.ask({
        kind: 'plan',
        text: `Run the stories proposed for ${child.name}?`,
        evidence,
        choices,
      });
      if (verb === 'reject') continue;
    }
    const { seeds, note } = await child.step('add stories', (activities, step) =>
      activities.addProposed(step, { reply, origin }),
    );
    if (note) child.run.tell({ type: 'notice', kind: 'info', text: note });
    return seeds;
  }
}
