// How a child's message arrives. A signal comes once. An update is sent by a local activity, which runs again if its
// worker dies, and one that fails is followed by a signal. So those are applied once, and get the same reply each time.
import type { ChildReports, RequestReply } from '../domain/workflow-messages.ts';
import { applyReports } from './child-reports.ts';
import { childNamed, type ChildRow, type ReceivedMessage } from './children.ts';
import type { RunState } from './run-state.ts';

export function receiveMessage(
  run: RunState,
  message: ChildReports,
  via: 'signal' | 'update' = 'signal',
): void {
  const child = senderOf(run, message);
  if (!child) return;
  const { number, reports } = message;
  if (child.lastMessage && isRepeat(message, child.lastMessage))
    return repeatReply(run, child.owner, child.lastMessage);
  if (number !== undefined)
    child.lastMessage = { number, request: requestIn(message), isOpen: via === 'update' };
  applyReports(run, child, reports);
}

/** The result of an update, once the run has decided. A request that must wait gets its reply by signal. */
export function closeUpdate(run: RunState, message: ChildReports): RequestReply | undefined {
  const child = senderOf(run, message);
  const id = requestIn(message);
  if (!child)
    return id === undefined ? undefined : { type: 'halt', id, reason: 'The run has seen it end already' };
  if (child.lastMessage) child.lastMessage.isOpen = false;
  return child.lastMessage?.reply;
}

/** A child that is cancelled while its task is repeated ends, where it went on the first time. */
function isRepeat({ number = Infinity, reports }: ChildReports, last: ReceivedMessage): boolean {
  return number <= last.number && !reports.some(({ type }) => type === 'ended');
}

/** Nobody may be waiting for the update any more, so the reply also goes by signal. */
function repeatReply(run: RunState, owner: string, last: ReceivedMessage): void {
  last.isOpen = false;
  if (last.reply) run.effects.push({ type: 'instruct', owner, instruction: last.reply });
}

function senderOf(run: RunState, { epoch, from }: ChildReports): ChildRow | undefined {
  return epoch === run.epoch ? childNamed(run, from) : undefined;
}

function requestIn({ reports }: ChildReports): number | undefined {
  return reports.find((report) => report.type === 'want')?.id;
}
