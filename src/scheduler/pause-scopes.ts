// Which calls a fault holds back: all of a provider's, those of one model, or those of one story or wave.
import type { AgentFault } from '../domain/agent-reply.ts';
import type { PauseView } from '../domain/run-view.ts';
import { hasMadeCall } from './budget.ts';
import { childNamed } from './children.ts';
import type { PauseScope, RunState, Turn } from './run-state.ts';

/** A call that is under way, or that a child waits to make. */
export type Caller = Pick<Turn, 'actor' | 'owner'>;

/** When an agent has answered nobody and refuses this many, the cause is in its settings and not in what they ask. */
const MOST_REFUSED_CHILDREN = 3;

export function scopeOf(run: RunState, { actor, owner }: Caller, fault: AgentFault): PauseScope {
  const { provider, model } = actor;
  if (fault.kind !== 'refused') return fault.ofModel ? { provider, model } : { provider };
  const refusals = run.outages.filter(
    (other) => other.fault.kind === 'refused' && includesScope({ provider, model }, other),
  );
  const refused = new Set([owner, ...refusals.map((other) => other.owner)]);
  const refusesAll = refused.has(undefined) || refused.size >= MOST_REFUSED_CHILDREN;
  return refusesAll && !hasMadeCall(run, actor) ? { provider, model } : { provider, model, owner };
}

export function covers(scope: PauseScope, { actor: { provider, model }, owner }: Caller): boolean {
  return includesScope(scope, { provider, model, owner });
}

export function includesScope(outer: PauseScope, inner: PauseScope): boolean {
  return (
    outer.provider === inner.provider &&
    (outer.model === undefined || outer.model === inner.model) &&
    (outer.owner === undefined || outer.owner === inner.owner)
  );
}

export function isSameScope(one: PauseScope, other: PauseScope): boolean {
  return includesScope(one, other) && includesScope(other, one);
}

/** A scope as people are shown it. */
export function scopeView(
  run: RunState,
  { provider, model, owner }: PauseScope,
): Pick<PauseView, 'provider' | 'model' | 'story'> {
  return { provider, model, story: owner === undefined ? undefined : childNamed(run, owner)?.story };
}
