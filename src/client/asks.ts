import { meantWords } from '../domain/answer-options.ts';
import { Refusal } from '../domain/refusal.ts';
import { type Ask, type RunView, type Settlement, WITHDRAWN } from '../domain/run-view.ts';
import { oneLine } from '../domain/text.ts';
import { actions, confirmAction } from '../repository/records/manual-actions.ts';
import { recordsOf } from '../repository/records/open.ts';
import { actionAsk } from '../scheduler/asks.ts';
import { askView } from '../scheduler/run-view.ts';
import { writeJson } from '../system/files.ts';
import { finalViewFile, type Project } from '../system/home-layout.ts';
import { refuseInsideJob } from './inside-job.ts';
import { refuseIfApproving } from './runs/assistant-limits.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { describeRun, findRun } from './runs/find-run.ts';
import { newSignal, sender, type SignalResult, signalRun } from './signals/send-signal.ts';
import { firstUnreadAnswer } from './signals/unread-signals.ts';

export interface Settling {
  ask: string;
  verb: Settlement;
  text?: string | undefined;
}

export interface Settled {
  ask: Ask;
  result: SignalResult;
  /** What the agent is told, if that is an option or the recommendation, and so not the words that were given. */
  meant?: string;
}

/** Settles an open ask, with or without a worker. Anything else is refused. */
export async function settleOpenAsk(where: Where, { ask: id, verb, text }: Settling): Promise<Settled> {
  refuseInsideJob(verb);
  const project = await findProject(where);
  const run = await findRun(project);
  const ask = run?.live
    ? run.view.asks.find((open) => open.id === id)
    : run && (await findAction(project, id));
  if (!run || !ask) return unlessTooLate(id, verb, run?.view);
  if (!Object.hasOwn(ask.choices, verb)) {
    const offered = Object.entries(ask.choices).map(([name, effect]) => `\`${name}\` (${effect})`);
    throw new Refusal({
      cause: `Ask ${id} does not take \`${verb}\`.`,
      remedy: `It takes ${offered.join(' or ')}.`,
    });
  }
  refuseIfApproving(ask, verb);
  const meant = meantWords(ask, verb, text);
  if ('ambiguity' in meant) throw new Refusal(meant.ambiguity);
  if (!run.live) {
    await confirmAction(await recordsOf(project), id);
    // The last run's final view is amended too, so that `status` and `report` need not ask the repository.
    const decision = { at: Date.now(), by: sender(), verb, ask: id, story: ask.story, about: ask.text };
    const asks = run.view.asks.filter((open) => open.id !== id);
    const amended = { ...run.view, asks, decisions: [...run.view.decisions, decision] };
    await writeJson(finalViewFile(project, run.view.epoch), amended);
    return { ask, result: { kind: 'taken' } };
  }
  const settled = { ask, meant: meant.text === text ? undefined : meant.text };
  if (await firstUnreadAnswer(run, ask)) throw settledUnread(id);
  const signal = newSignal(verb, { ask: id, text });
  const result = await signalRun(run, signal);
  if (result.kind === 'taken') return { ...settled, result };

  // Others may have answered at the same moment. The history is read first, since a worker may read it meanwhile.
  const unread = result.kind === 'stored' ? await firstUnreadAnswer(run, ask) : undefined;
  const view = (await describeRun(run.link))?.view;
  const decision = view?.decisions.findLast((each) => each.ask === id);
  if (decision?.request === signal.request) return { ...settled, result: { kind: 'taken' } };
  if (decision) return unlessTooLate(id, verb, view);
  if (result.kind === 'ignored') throw new Refusal({ cause: result.why });
  if (unread && unread.request !== signal.request) throw settledUnread(id);
  return { ...settled, result };
}

/** Whoever mends the machine and then says so is not at fault if Tidemill has noticed first. */
function unlessTooLate(id: string, verb: Settlement, view: RunView | undefined): Settled {
  const decision = view?.decisions.findLast(({ ask }) => ask === id);
  if (decision?.verb !== WITHDRAWN || verb === 'reject') throw notOpen(id, view);
  const ask: Ask = { id, kind: 'machine', text: decision.about ?? '', choices: {}, raisedAt: decision.at };
  return {
    ask,
    result: {
      kind: 'ignored',
      why: `Ask ${id} was withdrawn: the machine works again, and the run has gone on.`,
    },
  };
}

function settledUnread(id: string): Refusal {
  return new Refusal({
    cause: `Ask ${id} is settled already, by a signal that no worker has read yet.`,
    remedy: '`tidemill run` starts a worker, and the run goes on.',
  });
}

/** An action outlives its run. With no run live, the repository's records know whether it is still owed. */
async function findAction(project: Project, id: string): Promise<Ask | undefined> {
  const action = (await actions.read(await recordsOf(project))).find((each) => each.id === id);
  return action && askView(actionAsk(action));
}

function notOpen(id: string, view: RunView | undefined): Refusal {
  const decision = view?.decisions.findLast(({ ask }) => ask === id);
  const fate = decision?.verb === 'expired' ? 'has expired' : `is settled already, by ${decision?.by ?? ''}`;
  const open = view?.asks.map((ask) => ask.id) ?? [];
  const unlisted = view?.droppedDecisions
    ? ' It may be among the oldest settled ones, which are not listed.'
    : '';
  return new Refusal({
    cause: decision ? `Ask ${id} ${fate}.` : `There is no open ask "${oneLine(id)}".${unlisted}`,
    remedy:
      open.length > 0 ? `Open now: ${open.join(', ')}. \`tidemill status\` shows them.` : 'No ask is open.',
  });
}
