import { oneLine } from '../../domain/text.ts';
import type { Settlement } from '../../domain/view.ts';
import type { Settled } from '../../runs/settle.ts';
import type { SignalFate } from '../../runs/signal.ts';

const DONE: Record<Settlement, string> = { answer: 'Answered', approve: 'Approved', reject: 'Rejected' };

export function settlementText({ ask, delivery }: Settled, verb: Settlement): string {
  return deliveryText(delivery, `${DONE[verb]} ${ask.id}: ${oneLine(ask.choices[verb] ?? '')}`);
}

/** `effect` is what the signal does once the run has taken it. */
export function deliveryText(delivery: SignalFate, effect: string): string {
  switch (delivery.kind) {
    case 'taken':
      return effect;
    case 'stored':
      return `${effect}\nThis is stored, and takes effect once a worker reads it. \`tidemill run\` makes sure of one.`;
    case 'ignored':
      return delivery.why;
  }
}
