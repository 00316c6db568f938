import { clip } from '../../domain/text.ts';
import type { EvidenceFile, WaveOutline } from '../../domain/workflow-messages.ts';
import { describeOrder, keepOrder } from '../../repository/records/inferred-orders.ts';
import { selectStories } from '../run/select-stories.ts';
import type { StepContext } from '../step.ts';
import { replyOf } from './proposed-stories.ts';

const LISTING_CHARACTERS = 200_000;

export function writeBacklogEvidence(step: StepContext): Promise<EvidenceFile> {
  const open = step.run.rules.backlog.stories.filter(({ status }) => status.state === 'open');
  const share = Math.floor(LISTING_CHARACTERS / Math.max(open.length, 1));
  return step.writeEvidence(
    'backlog',
    open.map(({ id, title, body }) => `### ${id}: ${title}\n\n${clip(body, share)}`).join('\n\n'),
  );
}

/** Keeps the proposed order for later runs, and forms the waves by it. */
export async function applyOrder(
  step: StepContext,
  { reply, tips }: { reply: number; tips: Record<string, string> },
): Promise<{ waves: WaveOutline[]; note: string }> {
  const { run } = step;
  const order = (await replyOf(step, reply)).stories.map(({ id, dependsOn, paths }) => ({
    id,
    dependsOn,
    paths,
  }));
  await keepOrder(await run.records(), run.rules.backlog, order);
  return { waves: (await selectStories(run, tips)).waves, note: describeOrder(order) };
}
