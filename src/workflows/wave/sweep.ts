import { proposeStories, type SeeThrough, type Wave } from './in-hand.ts';

/** Triages the ledger's open entries into stories, and sees those through. Entries close as their stories land. */
export async function sweep(wave: Wave, seeThrough: SeeThrough): Promise<void> {
  const { child } = wave;
  // An earlier sweep may have left stories, which close entries too.
  await seeThrough(wave);
  const { entries, material } = await child.step('read the ledger', (activities, step) =>
    activities.readLedger(step),
  );
  if (entries.length === 0) {
    child.run.tell({ type: 'notice', kind: 'info', text: 'Nothing open in the ledger needs a story.' });
    return;
  }
  const seeds = await proposeStories(wave, { breakdown: 'sweep', entries }, [material]);
  child.run.tell({ type: 'stories', seeds });
  await seeThrough(wave);
}
