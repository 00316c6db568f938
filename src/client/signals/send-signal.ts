import { randomUUID } from 'node:crypto';
import { hostname, userInfo } from 'node:os';
import type { Amendment } from '../../domain/amendments.ts';
import { Refusal } from '../../domain/refusal.ts';
import { added } from '../../domain/run-view-helpers.ts';
import type { RunView } from '../../domain/run-view.ts';
import { clip } from '../../domain/text.ts';
import { type SignalName, type SignalPayload, SIGNALS } from '../../domain/user-signals.ts';
import { mask } from '../../jobs/mask.ts';
import { secretsIn } from '../../jobs/secrets.ts';
import { pollUntil } from '../../system/poll.ts';
import { isAssistant } from '../assistant.ts';
import { onWorkflow, type RunConnection } from '../runs/connection.ts';
import { describeRun, type LiveRun } from '../runs/find-run.ts';
import { hasWorker } from '../runs/has-worker.ts';

/** What became of a signal. A `stored` one waits in Temporal until a worker gets to it. */
export type SignalResult =
  { kind: 'taken'; text?: string } | { kind: 'stored' } | { kind: 'ignored'; why: string };

export interface UserSignal extends Omit<Extract<Amendment, { kind: 'refresh' }>, 'kind'> {
  name: SignalName;
  request: string;
  ask?: string;
  story?: string;
  text?: string;
  now?: boolean;
}

const RESPONSE_TIMEOUT_MS = 5000;
const STORED: SignalResult = { kind: 'stored' };
export const TOO_LATE: SignalResult = { kind: 'ignored', why: 'The run ended first.' };

export function newSignal(name: SignalName, fields: Omit<UserSignal, 'name' | 'request'> = {}): UserSignal {
  return { ...fields, name, request: randomUUID() };
}

/** Sends a signal and, if a worker is there to read it, waits briefly to learn what the run made of it. */
export async function signalRun(run: LiveRun, signal: UserSignal): Promise<SignalResult> {
  if (!(await sendSignal(run.link, signal))) return TOO_LATE;
  return (await hasWorker(run)) ? awaitResponse(run, signal) : STORED;
}

/** `run` is as it was seen before the signal was sent. */
export async function awaitResponse(run: LiveRun, signal: UserSignal): Promise<SignalResult> {
  const look = async (): Promise<SignalResult | false> => {
    const now = await describeRun(run.link);
    if (now?.view.epoch !== run.view.epoch) return STORED;
    return responseTo(signal, run.view, now.view) ?? (!now.live && TOO_LATE);
  };
  return (await pollUntil(look, { everyMs: 50, withinMs: RESPONSE_TIMEOUT_MS })) ?? STORED;
}

/** Gives false if the run has closed. */
export async function sendSignal(link: RunConnection, signal: UserSignal): Promise<boolean> {
  const payload = payloadOf(signal);
  return (await onWorkflow(link, (handle) => handle.signal(signal.name, payload).then(() => true))) ?? false;
}

/** What a view says about a signal that was sent after `before` was seen. */
export function responseTo(signal: UserSignal, before: RunView, after: RunView): SignalResult | undefined {
  const { name, request, ask, story } = signal;
  // A worker of the first release repeats no request id, so its entries are told by what they are about.
  const isOwn = (entry: { request?: string }, isAlike: boolean): boolean =>
    entry.request === undefined ? isAlike : entry.request === request;
  const taken = added(before.decisions, after.decisions).find((decision) =>
    isOwn(decision, decision.verb === name && decision.ask === ask && (!story || decision.story === story)),
  );
  if (taken) return { kind: 'taken', text: name === 'refresh' ? taken.text : undefined };
  const ignored = added(before.notices, after.notices).find(
    (notice) => notice.kind === 'ignored' && isOwn(notice, notice.text.startsWith(`Ignored ${name}:`)),
  );
  return ignored && { kind: 'ignored', why: ignored.text };
}

export function payloadOf({ name, text, ...fields }: UserSignal): SignalPayload<SignalName> {
  const masked = text === undefined ? {} : { text: mask(text, secretsIn(process.env)) };
  const parsed = SIGNALS[name].safeParse({ ...fields, ...masked, by: sender() });
  if (parsed.success) return parsed.data;
  throw new Refusal({
    cause: text?.trim() ? `The text is too long: ${text.length} characters.` : `\`${name}\` needs some text.`,
    remedy: 'Say it in quotes, in at most 20,000 characters.',
  });
}

/** Who decided, for the report. */
export function sender(): string {
  return clip(`${isAssistant() ? 'the assistant of ' : ''}${userName()}@${hostname()}`, 200);
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user need not have an account.
    return process.env.USER ?? 'unknown';
  }
}
