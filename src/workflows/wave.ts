import type { Outcome, Tally, WaveInput } from '../domain/protocol.ts';
import { asChild } from './child/child.ts';
import { pursueGoal } from './wave/goal.ts';
import type { Wave } from './wave/in-hand.ts';
import { inferOrder } from './wave/order.ts';
import { checkpoint, examine, orderFixes } from './wave/review.ts';
import { sweep } from './wave/sweep.ts';

const PURPOSES = { backlog: seeThrough, goal: pursueGoal, sweep, order: inferOrder };

/** Looks after stories that are reviewed together. They come from the backlog, unless the wave makes them itself. */
export function wave(input: WaveInput): Promise<Outcome> {
  return asChild(input, `wave ${input.wave}`, async (child) => {
    await PURPOSES[input.purpose]({ child, input, fixRounds: 0, landed: [], tips: {} }, seeThrough);
    return { kind: 'done' };
  });
}

/** Its stories settle → wave checks → review → fix stories → checkpoint. */
async function seeThrough(wave: Wave): Promise<Tally> {
  for (;;) {
    // A lull is when none of its stories can move without a person. It has a tally once they have all ended.
    const { landed, tips, tally } = await wave.child.run.want({ kind: 'lull' });
    wave.tips = tips;
    wave.landed.push(...landed);

    const findings = await examine(wave, landed);
    if (await orderFixes(wave, findings)) continue;
    if (tally && (await checkpoint(wave))) return tally;
  }
}
