// What children wait for, and the run's replies.
import type { ChildRequest, Grant, RequestKind, RequestReply } from '../domain/workflow-messages.ts';
import { childNamed } from './children.ts';
import type { RunState } from './run-state.ts';

/** Something that a child is waiting for. */
export interface PendingRequest<Kind extends RequestKind = RequestKind> {
  owner: string;
  id: number;
  want: ChildRequest<Kind>;
}

export function requestsFor<Kind extends RequestKind>(run: RunState, kind: Kind): PendingRequest<Kind>[] {
  return run.requests.filter((request) => request.want.kind === kind) as PendingRequest<Kind>[];
}

export function grant<Kind extends RequestKind>(
  run: RunState,
  request: PendingRequest<Kind>,
  given: Grant<Kind>,
): void {
  reply(run, request.owner, { type: 'grant', id: request.id, grant: given });
}

export function halt(run: RunState, request: Pick<PendingRequest, 'owner' | 'id'>, reason: string): void {
  const child = childNamed(run, request.owner);
  if (child && run.phase === 'stopping') child.haltedByStop = true;
  reply(run, request.owner, { type: 'halt', id: request.id, reason });
}

function reply(run: RunState, owner: string, instruction: RequestReply): void {
  run.requests = run.requests.filter((other) => other.owner !== owner || other.id !== instruction.id);
  const message = childNamed(run, owner)?.lastMessage;
  if (message?.request === instruction.id) {
    message.reply = instruction;
    if (message.isOpen) return;
  }
  run.effects.push({ type: 'instruct', owner, instruction });
}
