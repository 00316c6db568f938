// What `decompose` proposes for a wave: new stories, or an order for the backlog's.
import type { ProposalOrigin } from '../../activities/wave/proposed-stories.ts';
import type { Breakdown } from '../../domain/agent-call.ts';
import type { Question } from '../../domain/run-view.ts';
import type { EvidenceFile, StoryOutline } from '../../domain/workflow-messages.ts';
import { askAgent } from '../child/judges.ts';
import { Halted } from '../child/run-channel.ts';
import { repositoryPolicyOf, waveCall, type WaveContext } from './state.ts';

/** How a proposal is put to a person. `summary` is that of the step that writes it out. */
type Approval = Pick<Question, 'text' | 'choices'> & { summary: string };

/** Turns the material into new stories. */
export async function proposeStories(
  wave: WaveContext,
  origin: ProposalOrigin,
  material: EvidenceFile,
): Promise<StoryOutline[]> {
  const { child } = wave;
  const reply = await propose(wave, origin.breakdown, material, {
    summary: 'show the stories',
    text: `Run the stories proposed for ${child.name}?`,
    choices: { approve: 'run these stories', reject: 'have them planned again, with your reason' },
  });
  const { seeds, note } = await child.step('add stories').addProposed({ reply, origin });
  if (note) child.run.inform(note);
  return seeds;
}

/** Has an agent propose dependencies and paths for a backlog that states none. No story starts before. */
export async function inferOrder(wave: WaveContext): Promise<void> {
  const { child } = wave;
  const material = await child.step('list the stories').exhibitBacklog();
  const reply = await propose(wave, 'order', material, {
    summary: 'show the order',
    text: 'Run the stories in the proposed order?',
    choices: {
      approve: 'run the stories in this order',
      reject: 'have it worked out again, with your reason',
    },
  });
  const { tips } = await child.run.request({ kind: 'lull' });
  const { waves, note } = await child.step('apply the order').applyOrder({ reply, tips });
  child.run.inform(note);
  child.run.tell({ type: 'order', waves });
}

/** Gives the step that holds the agent's proposal, approved by a person where plans must be. */
async function propose(
  wave: WaveContext,
  breakdown: Breakdown,
  material: EvidenceFile,
  { summary, text, choices }: Approval,
): Promise<number> {
  const { child } = wave;
  const { cast, approve } = repositoryPolicyOf(wave);
  for (;;) {
    const answer = await askAgent(child, cast, { ...waveCall(wave, 'decompose', material), breakdown });
    if (answer?.kind !== 'ok')
      throw new Halted(`No stories were proposed${answer ? `: ${answer.summary}` : ''}`);
    if (!approve.includes('plan')) return answer.step;

    const evidence = await child.step(summary).exhibitProposal(answer.step);
    const { verb } = await child.ask({ kind: 'plan', text, evidence, choices });
    if (verb === 'approve') return answer.step;
  }
}
