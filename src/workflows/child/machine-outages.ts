import { condition, sleep } from '@temporalio/workflow';
import type { MachineOutage } from '../../domain/machine-fault.ts';
import type { Child } from './child.ts';

const WAITS_BEFORE_ASKING_MS = [1000, 4000];
const WAIT_MS = { least: 5000, most: 300_000 };
/** About a day's worth, after which only a person ends the wait. It keeps the history bounded. */
const MOST_LOOKS = 300;

/** Waits until the outage is over, or a person says that it is. All who wait for it share one ask. */
export async function waitOutOutage(
  child: Child,
  outage: MachineOutage,
  cause: string,
): Promise<'over' | 'settled'> {
  const isOver = (withinMs: number): Promise<boolean | undefined> =>
    child.tryStep('see whether the machine works again', (activities, step) =>
      activities.isOutageOver(step, { outage, withinMs }),
    );
  for (const wait of WAITS_BEFORE_ASKING_MS) {
    await sleep(wait, { summary: `${child.name} · wait for the machine` });
    if (await isOver(wait)) return 'over';
  }

  child.run.useSignalsOnly();
  const machine = child.machine?.name;
  const key = JSON.stringify([outage.kind, 'repository' in outage && outage.repository, machine]);
  const since = Date.now();
  let isSettled = false;
  const watch = async (): Promise<'over' | 'settled'> => {
    for (let looks = 0; looks < MOST_LOOKS; looks++) {
      const wait = Math.min(Math.max(Math.round((Date.now() - since) / 4), WAIT_MS.least), WAIT_MS.most);
      if (await condition(() => isSettled, wait)) break;
      if (!(await isOver(wait))) continue;
      child.run.tell({ type: 'outage-over', outage: key });
      return 'over';
    }
    return 'settled';
  };
  const again = 'try again now; Tidemill also goes on by itself once this is put right';
  const asking = child.askOrHalt(
    {
      kind: 'machine',
      text: machine ? `On ${machine}: ${cause}` : cause,
      choices: { approve: again, answer: again, reject: 'give up on all that waits for this' },
    },
    key,
  );
  const [ending] = await Promise.all([watch(), asking.finally(() => (isSettled = true))]);
  return ending;
}
