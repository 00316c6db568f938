import { hostname, userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../domain/refusal.ts';
import { type SignalName, type SignalPayload, SIGNALS } from '../domain/signals.ts';
import { clip } from '../domain/text.ts';
import type { RunView } from '../domain/view.ts';
import { mask, secretsIn } from '../jobs/secrets.ts';
import { isAttended } from './attendance.ts';
import { describeRun, type LiveRun } from './find.ts';
import { type Link, promptly, unlessGone } from './link.ts';

/** What became of a signal. A `stored` one waits in Temporal until a worker gets to it. */
export type SignalFate = { kind: 'taken' | 'stored' } | { kind: 'ignored'; why: string };

type Fields = { ask?: string; story?: string; text?: string; now?: boolean };

const POLL_MS = 50;
const PATIENCE_MS = 5000;
const TOO_LATE: SignalFate = { kind: 'ignored', why: 'The run ended first.' };

/** Sends a signal and, if a worker is there to read it, waits briefly to learn what the run made of it. */
export async function deliver(run: LiveRun, name: SignalName, fields: Fields): Promise<SignalFate> {
  if (!(await sendSignal(run.link, name, fields))) return TOO_LATE;
  return (await isAttended(run)) ? awaitResponse(run, name, fields) : { kind: 'stored' };
}

/** `run` is as it was seen before the signal was sent. */
export async function awaitResponse(run: LiveRun, name: SignalName, fields: Fields): Promise<SignalFate> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const now = await describeRun(run.link);
    if (now?.view.epoch !== run.view.epoch) break;
    const response = responseTo(name, fields, run.view, now.view);
    if (response) return response;
    if (!now.live) return TOO_LATE;
  }
  return { kind: 'stored' };
}

/** Gives false if the run has closed. */
export async function sendSignal(link: Link, name: SignalName, fields: Fields): Promise<boolean> {
  const payload = payloadOf(name, fields);
  const sent = promptly(link, ({ workflow }) =>
    workflow.getHandle(link.project.workflowId).signal(name, payload),
  );
  return (await unlessGone(sent.then(() => true))) ?? false;
}

/** What the difference between two views says about a signal that was sent between them. */
export function responseTo(
  name: SignalName,
  { ask, story }: Fields,
  before: RunView,
  after: RunView,
): SignalFate | undefined {
  const ignored = added(before.notices, after.notices).find(
    ({ kind, text }) => kind === 'ignored' && text.startsWith(`Ignored ${name}:`),
  );
  const taken = added(before.decisions, after.decisions).some(
    (decision) => decision.verb === name && decision.ask === ask && (!story || decision.story === story),
  );
  if (taken) return { kind: 'taken' };
  return ignored && { kind: 'ignored', why: ignored.text };
}

/** The entries of a view's list that an earlier view did not have. The lists drop their oldest ones. */
export function added<T>(before: T[], after: T[]): T[] {
  const known = new Set(before.map((entry) => JSON.stringify(entry)));
  return after.filter((entry) => !known.has(JSON.stringify(entry)));
}

function payloadOf(name: SignalName, { text, ...fields }: Fields): SignalPayload<SignalName> {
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
  return clip(`${userName()}@${hostname()}`, 200);
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user need not have an account.
    return process.env.USER ?? 'unknown';
  }
}
