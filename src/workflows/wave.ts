import type { ChildOutcome, WaveEnd, WaveInput } from '../domain/workflow-messages.ts';
import { asChild } from './child/child.ts';
import { pursueGoal } from './wave/goal.ts';
import { inferOrder } from './wave/proposals.ts';
import { addFixes, checkpoint, reviewLanded } from './wave/review.ts';
import type { WaveContext } from './wave/state.ts';
import { sweepLedger } from './wave/sweep.ts';

const PURPOSES = { backlog: finishStories, goal: pursueGoal, sweep: sweepLedger, order: inferOrder };

/** Looks after stories that are reviewed together. They come from the backlog, unless the wave makes them itself. */
export function wave(input: WaveInput): Promise<ChildOutcome> {
  return asChild(input, `wave ${input.wave}`, async (child) => {
    await PURPOSES[input.purpose]({ child, input, fixRounds: 0, landed: [], tips: {} }, finishStories);
    return { kind: 'done' };
  });
}

/** Its stories end → wave checks → review → fix stories → checkpoint. */
async function finishStories(wave: WaveContext): Promise<WaveEnd> {
  for (;;) {
    // Granted when none of its stories can move without a person. `end` is set once they have all ended.
    const { landed, tips, tally: end } = await wave.child.run.request({ kind: 'lull' });
    wave.tips = tips;
    wave.landed.push(...landed);

    const findings = await reviewLanded(wave, landed);
    if (await addFixes(wave, findings)) continue;
    if (end && (await checkpoint(wave))) return end;
  }
}
