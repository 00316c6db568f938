import { proposeStories } from './proposals.ts';
import type { FinishStories, WaveContext } from './state.ts';

/** Triages the ledger's open entries into stories, and sees those through. Entries close as their stories land. */
export async function sweepLedger(wave: WaveContext, finishStories: FinishStories): Promise<void> {
  const { child } = wave;
  // An earlier sweep may have left stories, which close entries too.
  await finishStories(wave);
  const { entries, material } = await child.step('read the ledger').readLedger();
  if (entries.length === 0) return child.run.inform('Nothing open in the ledger needs a story.');
  const seeds = await proposeStories(wave, { breakdown: 'sweep', entries }, material);
  child.run.tell({ type: 'stories', seeds });
  await finishStories(wave);
}
