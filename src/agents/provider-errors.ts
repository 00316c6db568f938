import type { AgentFault } from '../domain/agent-reply.ts';
import type { CallEnding } from '../domain/call-result.ts';

const OVERFLOW =
  /prompt is too long|context[ _]?(window|length|overflow)|exceeds the maximum number of tokens/i;

/** In order: providers send billing and quota errors under the statuses of other faults. */
const FAULT_PATTERNS: { kind: AgentFault['kind']; statuses: number[]; words: RegExp }[] = [
  {
    kind: 'billing',
    statuses: [402],
    words: /credit balance|billing_error|insufficient_quota|^Quota exceeded\./i,
  },
  { kind: 'quota', statuses: [], words: /usage limit|daily quota|exhausted your/i },
  {
    kind: 'login',
    statuses: [401, 403],
    words: /api[ _-]?key|authenticat|unauthorized|(log|sign) in again/i,
  },
  { kind: 'rate-limit', statuses: [429], words: /rate[ _]limit|too many requests/i },
];

/** Classifies an error that a CLI reported as an error. Never give it what a model wrote. */
export function providerError(message: string, status = statusIn(message)): CallEnding {
  // What a server says of a rate limit or of its own trouble may well mention keys and tokens.
  const plain = status === 429 || (status ?? 0) >= 500;
  if (!plain && OVERFLOW.test(message)) return { kind: 'overflow' };
  const match = FAULT_PATTERNS.find(
    ({ kind, statuses, words }) =>
      statuses.includes(status ?? 0) || (words.test(message) && !(plain && kind === 'login')),
  );
  // A request that is refused as such, for its model or its options, would be refused again.
  const refused =
    (status !== undefined && status < 500 && status !== 408) || message.includes('invalid_request_error');
  return fault(match?.kind ?? (refused ? 'launch' : 'transient'), message, resetIn(message));
}

export function fault(kind: AgentFault['kind'], message: string, retryAt?: number): CallEnding<'fault'> {
  return { kind: 'fault', fault: { kind, message, ...(retryAt === undefined ? {} : { retryAt }) } };
}

function statusIn(message: string): number | undefined {
  const digits = /(?:^|\bstatus:? |API Error: )([45]\d\d)\b/.exec(message)?.[1];
  return digits ? Number(digits) : undefined;
}

function resetIn(message: string): number | undefined {
  const [, day, time] = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/.exec(message) ?? [];
  if (day && time) return Date.parse(`${day}T${time}Z`) || undefined;

  const seconds = /(?:try again|retry) in (\d+(?:\.\d+)?) ?s/i.exec(message)?.[1];
  if (seconds) return Date.now() + Math.ceil(Number(seconds) * 1000);

  const [, date, clock] = /try again at (?:(\w+ \d+\w*, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  return clock ? localTime(date, clock) : undefined;
}

/** The end of the minute named, in the local zone. With no date, the next time that the clock shows it. */
function localTime(date: string | undefined, clock: string): number | undefined {
  const time = new Date(`${date?.replace(/(?<=\d)(st|nd|rd|th)/, '') ?? new Date().toDateString()} ${clock}`);
  time.setMinutes(time.getMinutes() + 1);
  if (!date && time.getTime() < Date.now()) time.setDate(time.getDate() + 1);
  return time.getTime() || undefined;
}
