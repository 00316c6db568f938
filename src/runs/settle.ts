import { Refusal } from '../domain/refusal.ts';
import { oneLine } from '../domain/text.ts';
import type { Ask, RunView, Settlement } from '../domain/view.ts';
import type { Project } from '../home/layout.ts';
import { confirmAfterRun, findAction } from './actions.ts';
import type { Run } from './find.ts';
import { deliver, type SignalFate, sender } from './signal.ts';
import { isAnsweredUnread } from './unread.ts';

export interface Settling {
  ask: string;
  verb: Settlement;
  text?: string | undefined;
}

export interface Settled {
  ask: Ask;
  delivery: SignalFate;
}

/** Settles an open ask, with or without a worker. Anything else is refused. */
export async function settleAsk(
  project: Project,
  run: Run | undefined,
  settling: Settling,
): Promise<Settled> {
  const { ask: id, verb, text } = settling;
  const ask = run?.live
    ? run.view.asks.find((open) => open.id === id)
    : run && (await findAction(project, run.view, id));
  if (!run || !ask) throw notOpen(id, run?.view);
  if (!Object.hasOwn(ask.choices, verb)) {
    const offered = Object.entries(ask.choices).map(([name, effect]) => `\`${name}\` (${effect})`);
    throw new Refusal({
      cause: `Ask ${id} does not take \`${verb}\`.`,
      remedy: `It takes ${offered.join(' or ')}.`,
    });
  }
  if (!run.live) {
    const decision = { at: Date.now(), by: sender(), verb, ask: id, story: ask.story, about: ask.text };
    await confirmAfterRun(project, run.view, decision);
    return { ask, delivery: { kind: 'taken' } };
  }
  if (await isAnsweredUnread(run, ask)) {
    throw new Refusal({
      cause: `Ask ${id} is settled already, by a signal that no worker has read yet.`,
      remedy: '`tidemill run` starts a worker, and the run goes on.',
    });
  }
  const delivery = await deliver(run, verb, { ask: id, text });
  if (delivery.kind === 'ignored') throw new Refusal({ cause: delivery.why });
  return { ask, delivery };
}

function notOpen(id: string, view: RunView | undefined): Refusal {
  const decision = view?.decisions.findLast(({ ask }) => ask === id);
  const fate = decision?.verb === 'expired' ? 'has expired' : `is settled already, by ${decision?.by ?? ''}`;
  const open = view?.asks.map((ask) => ask.id) ?? [];
  return new Refusal({
    cause: decision ? `Ask ${id} ${fate}.` : `There is no open ask "${oneLine(id)}".`,
    remedy:
      open.length > 0 ? `Open now: ${open.join(', ')}. \`tidemill status\` shows them.` : 'No ask is open.',
  });
}
