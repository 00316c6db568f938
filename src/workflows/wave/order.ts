import { decompose, policyOf, type Wave } from './in-hand.ts';

/** Has an agent propose dependencies and paths for a backlog that states none. No story starts before. */
export async function inferOrder(wave: Wave): Promise<void> {
  const { child } = wave;
  const material = await child.step('list the stories', (activities, step) =>
    activities.exhibitBacklog(step),
  );
  let reply = await decompose(wave, 'order', [material]);
  while (policyOf(wave).approve.includes('plan') && !(await isApproved(wave, reply))) {
    reply = await decompose(wave, 'order', [material]);
  }
  const { tips } = await child.run.want({ kind: 'lull' });
  const { waves, note } = await child.step('apply the order', (activities, step) =>
    activities.applyOrder(step, { reply, tips }),
  );
  child.run.tell({ type: 'notice', kind: 'info', text: note });
  child.run.tell({ type: 'order', waves });
}

async function isApproved({ child }: Wave, reply: number): Promise<boolean> {
  const evidence = await child.step('show the order', (activities, step) =>
    activities.exhibitProposal(step, reply),
  );
  const choices = {
    approve: 'run the stories in this order',
    reject: 'have it worked out again, with your reason',
  };
  const { verb } = await child.ask({
    kind: 'plan',
    text: 'Run the stories in the proposed order?',
    evidence,
    choices,
  });
  return verb === 'approve';
}
