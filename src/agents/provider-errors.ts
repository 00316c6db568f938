// Whose fault a provider's error is, and how far it reaches.
import type { AgentFault } from '../domain/agent-reply.ts';
import type { CallEnding } from '../domain/call-result.ts';

interface Rule {
  /** `overflow` and `content` are about one story's request. */
  kind: AgentFault['kind'] | 'overflow' | 'content';
  statuses?: number[];
  words: RegExp[];
  ofModel?: boolean;
  /** What a server says of a rate limit or of its own trouble may well mention keys, tokens and models. */
  unlessBusy?: boolean;
}

/** A time in another unit would pause the provider for ever, or be no date at all. */
const FARTHEST_RESET_MS = 10 * 365 * 24 * 3600_000;

/** In order: providers send most of these under the statuses of others. */
const RULES: Rule[] = [
  {
    kind: 'overflow',
    unlessBusy: true,
    words: [
      /(prompt|input) is too long|context[ _]?(window|length|limit|overflow)|exceeds the maximum number of tokens/i,
    ],
  },
  // Only one model, or its long context, is outside the plan.
  { kind: 'billing', ofModel: true, words: [/(credits|extra usage) (are |is )?required for/i] },
  {
    kind: 'billing',
    statuses: [402],
    words: [
      /credit balance|out of (usage )?credits|out of extra usage|insufficient[ _](quota|credits|balance)/i,
      /billing_error|^Quota exceeded\.|exceeded your current quota.*platform\.openai/is,
      /spend(ing)?[ _](cap|limit)|API usage limits|budget has been exceeded|billing hard limit/i,
      /organization has been disabled|To use Codex with your ChatGPT plan/i,
      /account (is not active|has been (\w+ and )?(suspended|deactivated))/i,
    ],
  },
  // A request that is larger than a whole minute's allowance comes as a 429, and no wait helps it.
  { kind: 'content', statuses: [413], words: [/(request|payload|entity)[ _]too[ _]large/i] },
  {
    kind: 'content',
    unlessBusy: true,
    words: [
      /content[ _](filter|policy|management)|usage polic(y|ies)|policy[ _]violation|prohibited_content/i,
      /\bflagged\b|invalid[ _]prompt|safety (reasons|system)|hook blocked this request/i,
      /Image poisoning|max_output_tokens$/,
    ],
  },
  {
    kind: 'model',
    ofModel: true,
    unlessBusy: true,
    words: [
      /model_not_found|(unknown|unsupported|invalid|not a valid|no such) model|not_found_error.*\bmodel:/i,
      /\bmodels?\b\S*( \S+)? (is |was )?(not (supported|found|available)|does not exist|(has been )?deprecated)/i,
      /access to (the )?model|model identifier is invalid|is not available with the Claude \w+ plan/i,
    ],
  },
  { kind: 'quota', ofModel: true, words: [/usage limit for|(quota|capacity) on this model/i] },
  { kind: 'quota', words: [/(?<!not your )usage limit|daily quota|exhausted your/i] },
  {
    kind: 'login',
    statuses: [401, 403],
    unlessBusy: true,
    words: [/api[ _-]?key|authenticat|unauthorized|(log|sign) in again|^Missing environment variable/i],
  },
  // Providers count requests and tokens for each model. If this one does not, the next model finds that out.
  { kind: 'rate-limit', ofModel: true, statuses: [429], words: [/rate[ _]limit|too many requests/i] },
  { kind: 'transient', ofModel: true, statuses: [529], words: [/overloaded|model is at capacity/i] },
  { kind: 'refused', statuses: [400, 422], unlessBusy: true, words: [/invalid_request_error/] },
];

/** Classifies the error with which a CLI gave up. Never give it one that the CLI retries, or what a model wrote. */
export function providerError(message: string, status = statusIn(message) ?? 0): CallEnding {
  const isBusy = status === 429 || status >= 500;
  const rule = RULES.find(
    ({ statuses, words, unlessBusy }) =>
      !(isBusy && unlessBusy) && (statuses?.includes(status) || words.some((word) => word.test(message))),
  );
  const isMisdirected = status >= 400 && status < 500 && status !== 408 && status !== 409;
  const kind = rule?.kind ?? (isMisdirected ? 'launch' : 'transient');
  if (kind === 'overflow') return { kind };
  if (kind === 'content') return refusedRequest(message);
  return fault(kind, message, { retryAt: resetIn(message), ofModel: rule?.ofModel });
}

export function fault(
  kind: AgentFault['kind'],
  message: string,
  details: Pick<AgentFault, 'retryAt' | 'ofModel'> = {},
): CallEnding<'fault'> {
  const { retryAt, ...scope } = details;
  const isBelieved = retryAt !== undefined && Math.abs(retryAt - Date.now()) < FARTHEST_RESET_MS;
  return { kind: 'fault', fault: { kind, message, ...scope, ...(isBelieved && { retryAt }) } };
}

/** The story's own failure: the provider would take another story's request. */
export function refusedRequest(message: string): CallEnding<'failed'> {
  return { kind: 'failed', why: `The provider refused the request: ${message}`, refused: true };
}

/** Whether the session may hold something that the provider would refuse again. */
export function isRefusedRequest(ending: CallEnding): boolean {
  return ending.kind === 'fault'
    ? ending.fault.kind === 'refused'
    : ending.kind === 'failed' && ending.refused === true;
}

export function statusIn(message: string): number | undefined {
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
