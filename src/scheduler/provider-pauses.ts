// A provider's fault pauses every story that uses it, behind one timer. Then one call probes before the rest follow.
import type { AgentFault } from '../domain/agent-reply.ts';
import { shortHash } from '../domain/text.ts';
import { raiseAsk, withdrawAsks } from './asks.ts';
import type { OpenAsk, Outage, RunState, Turn } from './run-state.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** A probe that has run this long without a fault has been let in, and the rest need not wait for its end. */
const PROBE = MINUTE;
const FEWEST_FAULTS = 3;

interface Handling {
  /** The first and the longest wait, when the provider states no reset. */
  backoff: [number, number];
  /** How long it may last before a person is asked. The default is `timeouts.outage`. */
  askAfter?: number;
}

/** The faults that waiting can cure. */
const CURABLE: Partial<Record<AgentFault['kind'], Handling>> = {
  transient: { backoff: [2 * SECOND, 5 * MINUTE] },
  'rate-limit': { backoff: [10 * SECOND, 10 * MINUTE] },
  quota: { backoff: [MINUTE, 30 * MINUTE] },
  // An upgrade takes the program away for a moment.
  missing: { backoff: [SECOND, 8 * SECOND], askAfter: 2 * MINUTE },
  launch: { backoff: [SECOND, 8 * SECOND], askAfter: 0 },
  unrecorded: { backoff: [SECOND, 8 * SECOND], askAfter: 0 },
};

const TROUBLE: Record<AgentFault['kind'], string> = {
  transient: 'is failing',
  'rate-limit': 'is at its rate limit',
  quota: 'is at its usage limit',
  login: 'needs you to log in',
  billing: 'has a billing problem',
  overage: 'would go on into paid overage',
  missing: 'cannot be found',
  launch: 'does not start',
  unrecorded: 'cannot work without its log',
};

export function isAvailable(run: RunState, provider: string): boolean {
  const outage = outageOf(run, provider);
  if (!outage) return true;
  const { wait } = outage;
  if (wait.for === 'person') return false;
  // A probe can end without reaching the provider, as when its story is skipped. The next call takes its place.
  return (
    wait.until <= run.now || (wait.for === 'probe' && !run.turns.some((turn) => isProbeOf(turn, outage)))
  );
}

/** Notes that a call starts, and gives the provider's count of faults so far. */
export function recordCallStart(run: RunState, provider: string): number {
  const outage = outageOf(run, provider);
  if (!outage) return 0;
  const { wait } = outage;
  // While the laptop slept or the run was paused, nobody saw whether the provider was down.
  if (wait.for === 'reset') outage.since += run.now - wait.until;
  if (wait.for === 'reset' || !run.turns.some((turn) => isProbeOf(turn, outage)))
    outage.wait = { for: 'probe', until: run.now + PROBE };
  return outage.strikes;
}

export function recordSuccess(run: RunState, turn: Turn): void {
  const outage = run.outages.find((other) => isProbeOf(turn, other));
  if (!outage) return;
  run.outages = run.outages.filter((other) => other !== outage);
  withdrawAsks(run, isAbout(outage.provider));
}

export function recordFault(run: RunState, turn: Turn, fault: AgentFault): void {
  const { provider } = turn.actor;
  const earlier = outageOf(run, provider);
  if (earlier?.wait.for === 'person') return;
  const isRepeat = earlier !== undefined && !isProbeOf(turn, earlier);
  // A fault of a call that began earlier may lengthen a wait, and never shortens it.
  const known = earlier?.wait.for === 'reset' ? earlier.wait.until : run.now;
  if (isRepeat && CURABLE[fault.kind] && (fault.retryAt ?? 0) <= known) return;

  const strikes = (earlier?.strikes ?? 0) + (isRepeat ? 0 : 1);
  const since = earlier?.since ?? run.now;
  const outage: Outage = { provider, fault, since, strikes, wait: waitAfter(run, fault, strikes, since) };
  run.outages = [...run.outages.filter((other) => other !== earlier), outage];

  const text = `${provider} ${TROUBLE[fault.kind]}: ${fault.message}`;
  if (outage.wait.for === 'person' || fault.kind === 'overage') {
    if (fault.kind === earlier?.fault.kind && run.asks.some(isAbout(provider))) return;
    withdrawAsks(run, isAbout(provider));
    const goOn = fault.kind === 'overage' ? 'go on, and pay for it' : 'try again, once you have put it right';
    const choices = { approve: goOn, answer: goOn, reject: 'start no more calls, and end the run' };
    raiseAsk(run, { kind: 'provider', text, choices }, { kind: 'provider', provider });
  } else if (earlier) withdrawAsks(run, isAbout(provider));
  else run.effects.push({ type: 'notify', event: 'pause', text });
}

/** A person says that it is worth another try. */
export function retryProvider(run: RunState, provider: string): void {
  const outage = outageOf(run, provider);
  if (!outage) return;
  if (outage.fault.kind === 'overage') run.overage.push(provider);
  outage.since = run.now;
  outage.wait = { for: 'reset', until: run.now };
  withdrawAsks(run, isAbout(provider));
}

/** A call that began before the last fault says nothing about the provider now. */
function isProbeOf({ actor, strikes }: Turn, outage: Outage): boolean {
  return actor.provider === outage.provider && strikes === outage.strikes;
}

function isAbout(provider: string): (ask: OpenAsk) => boolean {
  return ({ holds }) => holds.kind === 'provider' && holds.provider === provider;
}

function waitAfter(run: RunState, fault: AgentFault, strikes: number, since: number): Outage['wait'] {
  const handling = CURABLE[fault.kind];
  const stated = (fault.retryAt ?? 0) > run.now ? fault.retryAt : undefined;
  // Overage is asked about, but it also ends by itself when the subscription's limit resets.
  if (fault.kind === 'overage' && stated !== undefined) return { for: 'reset', until: stated };
  if (!handling) return { for: 'person' };
  const outlasted = run.now - since >= (handling.askAfter ?? run.policy.outage);
  if (outlasted && strikes >= FEWEST_FAULTS) return { for: 'person' };
  if (stated !== undefined) return { for: 'reset', until: stated };
  // A reset that has just passed means "soon", whatever the kind of limit.
  const [first, longest] = fault.retryAt === undefined ? handling.backoff : [SECOND, handling.backoff[1]];
  const jitter = 0.5 + parseInt(shortHash(`${strikes}${run.epoch}`), 16) / 2 ** 33;
  return {
    for: 'reset',
    until: run.now + Math.round(Math.min(first * 2 ** (strikes - 1), longest) * jitter),
  };
}

function outageOf(run: RunState, provider: string): Outage | undefined {
  return run.outages.find((outage) => outage.provider === provider);
}
