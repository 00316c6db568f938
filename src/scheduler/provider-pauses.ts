// A provider's fault pauses every call in its scope, behind one timer. Then one call probes before the rest follow.
import type { AgentFault } from '../domain/agent-reply.ts';
import { shortHash } from '../domain/text.ts';
import { modelLabel } from '../domain/workflow-policy.ts';
import { raiseAsk, withdrawAsks } from './asks.ts';
import { type Caller, covers, includesScope, isSameScope, scopeOf, scopeView } from './pause-scopes.ts';
import { halt, type PendingRequest, requestsFor } from './requests.ts';
import type { OpenAsk, Outage, PauseScope, RunState, Turn } from './run-state.ts';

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
  refused: { backoff: [4 * SECOND, 16 * SECOND], askAfter: 0 },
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
  model: 'does not offer this model',
  refused: 'refuses the requests',
  missing: 'cannot be found',
  launch: 'does not start',
  unrecorded: 'cannot work without its log',
};

export function isAvailable(run: RunState, caller: Caller): boolean {
  return outagesOver(run, caller).every((outage) => letsCallStart(run, outage));
}

/** Whether it waits for something that most other stories can do without. */
export function waitsAlone(run: RunState, { owner, want }: PendingRequest<'turn'>): boolean {
  const usual = run.policy.repositories[want.repository]?.cast.usual;
  if (run.outages.length === 0 || !usual || !run.patches.includes('scoped-pauses')) return false;
  return (
    want.actors.every((actor) => !isAvailable(run, { actor, owner })) &&
    outagesOver(run, { actor: usual, owner }).every((outage) => outage.owner !== undefined) &&
    want.actors.some((actor) => outagesOver(run, { actor, owner }).some((outage) => sparesMost(run, outage)))
  );
}

/** Notes that a call starts, and gives the count of the faults in its way so far. */
export function recordCallStart(run: RunState, caller: Caller): number {
  for (const outage of outagesOver(run, caller)) {
    const { wait } = outage;
    // While the laptop slept or the run was paused, nobody saw whether the provider was down.
    if (wait.for === 'reset') outage.since += run.now - wait.until;
    if (wait.for === 'reset' || !hasProbe(run, outage))
      outage.wait = { for: 'probe', until: run.now + PROBE };
  }
  return strikesOver(run, caller);
}

export function recordSuccess(run: RunState, turn: Turn): void {
  endOutages(run, (outage) => isProbeOf(run, turn, outage));
}

export function recordFault(run: RunState, turn: Turn, fault: AgentFault): void {
  const scope = scopeOf(run, turn, fault);
  const earlier = outageOf(run, scope);
  if (earlier?.wait.for === 'person') return;
  const isRepeat = earlier !== undefined && !isProbeOf(run, turn, earlier);
  // A fault of a call that began earlier may lengthen a wait, and never shortens it.
  const known = earlier?.wait.for === 'reset' ? earlier.wait.until : run.now;
  if (isRepeat && CURABLE[fault.kind] && (fault.retryAt ?? 0) <= known) return;

  // One ask about the agent takes the place of one for each story.
  if (fault.kind === 'refused' && scope.owner === undefined)
    endOutages(run, (other) => other.owner !== undefined && includesScope(scope, other));
  const strikes = (earlier?.strikes ?? 0) + (isRepeat ? 0 : 1);
  const since = earlier?.since ?? run.now;
  const outage: Outage = { ...scope, fault, since, strikes, wait: waitAfter(run, fault, strikes, since) };
  run.outages = [...run.outages.filter((other) => other !== earlier), outage];

  const view = scopeView(run, scope);
  const text = `${modelLabel(view)} ${TROUBLE[fault.kind]}: ${fault.message}`;
  if (outage.wait.for === 'person' || !CURABLE[fault.kind]) {
    if (fault.kind === earlier?.fault.kind && run.asks.some(isAbout(scope))) return;
    withdrawAsks(run, isAbout(scope));
    const goOn = fault.kind === 'overage' ? 'go on, and pay for it' : 'try again, once you have put it right';
    const reject = sparesMost(run, scope)
      ? 'give up on what waits for it'
      : 'start no more calls, and end the run';
    const choices = { approve: goOn, answer: goOn, reject };
    raiseAsk(run, { kind: 'provider', text, choices }, { kind: 'provider', ...scope }, view.story);
  } else if (earlier) withdrawAsks(run, isAbout(scope));
  else run.effects.push({ type: 'notify', event: 'pause', text });
}

/** A person says that it is worth another try. */
export function retryProvider(run: RunState, scope: PauseScope): void {
  const outage = outageOf(run, scope);
  if (!outage) return;
  if (outage.fault.kind === 'overage') run.overage.push(scope.provider);
  outage.since = run.now;
  outage.wait = { for: 'reset', until: run.now };
  withdrawAsks(run, isAbout(scope));
}

/** Nobody will put it right. That ends the run, unless most stories can do without what is paused. */
export function giveUpOnProvider(run: RunState, scope: PauseScope, reason: string): void {
  const outage = outageOf(run, scope);
  if (outage && sparesMost(run, scope)) outage.givenUp = reason;
  else run.windingDown ??= reason;
}

/** The pause ends with those that it halts, so that a story that comes later, or is retried, tries for itself. */
export function haltWhatIsGivenUp(run: RunState): void {
  for (const outage of run.outages) {
    if (outage.givenUp === undefined) continue;
    const waiting = requestsFor(run, 'turn').filter(({ owner, want }) =>
      want.actors.every((actor) => covers(outage, { actor, owner })),
    );
    for (const request of waiting) halt(run, request, outage.givenUp);
    if (waiting.length > 0) endOutages(run, (other) => other === outage);
  }
}

export function endOutages(run: RunState, matches: (outage: Outage) => boolean): void {
  const ended = run.outages.filter(matches);
  run.outages = run.outages.filter((outage) => !ended.includes(outage));
  for (const outage of ended) withdrawAsks(run, isAbout(outage));
}

function letsCallStart(run: RunState, outage: Outage): boolean {
  const { wait } = outage;
  if (wait.for === 'person') return false;
  // A probe can end without reaching the provider, as when its story is skipped. The next call takes its place.
  return wait.until <= run.now || (wait.for === 'probe' && !hasProbe(run, outage));
}

/** Whether it holds only one story or wave, or only the `stronger` agent. */
function sparesMost(run: RunState, scope: PauseScope): boolean {
  if (scope.owner !== undefined) return true;
  return (
    run.patches.includes('scoped-pauses') &&
    Object.values(run.policy.repositories).every(({ cast: { usual, roles, stronger } }) => {
      const others = [usual, ...Object.values(roles).flatMap((panel) => panel?.members ?? [])];
      return (
        stronger !== undefined &&
        includesScope(scope, stronger) &&
        !others.some((agent) => includesScope(scope, agent))
      );
    })
  );
}

function hasProbe(run: RunState, outage: Outage): boolean {
  return run.turns.some((turn) => isProbeOf(run, turn, outage));
}

/** A call that began before the last fault says nothing about the provider now. */
function isProbeOf(run: RunState, turn: Turn, outage: Outage): boolean {
  return covers(outage, turn) && turn.strikes === strikesOver(run, turn);
}

function strikesOver(run: RunState, caller: Caller): number {
  return outagesOver(run, caller).reduce((sum, { strikes }) => sum + strikes, 0);
}

function isAbout(scope: PauseScope): (ask: OpenAsk) => boolean {
  return ({ holds }) => holds.kind === 'provider' && isSameScope(holds, scope);
}

function waitAfter(run: RunState, fault: AgentFault, strikes: number, since: number): Outage['wait'] {
  const handling = CURABLE[fault.kind];
  const stated = (fault.retryAt ?? 0) > run.now ? fault.retryAt : undefined;
  // Overage and a spend cap are asked about, but they also end by themselves when the limit resets.
  const resets =
    fault.kind === 'overage' || (fault.kind === 'billing' && run.patches.includes('scoped-pauses'));
  if (resets && stated !== undefined) return { for: 'reset', until: stated };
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

function outageOf(run: RunState, scope: PauseScope): Outage | undefined {
  return run.outages.find((outage) => isSameScope(outage, scope));
}

function outagesOver(run: RunState, caller: Caller): Outage[] {
  return run.outages.filter((outage) => covers(outage, caller));
}
