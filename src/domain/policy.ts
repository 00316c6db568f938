import type { Limits, OptionalStep, Settings } from './settings.ts';
import type { ApprovalGate } from './story.ts';

/** What workflows know of the pinned rules: numbers and names, never a command or a prompt. */
export interface Policy extends Pick<Settings, 'concurrency' | 'checkConcurrency' | 'budget' | 'sweep'> {
  askTimeout?: number;
  /** How long a provider may be down before a person is asked. */
  outage: number;
  historyEvents: number;
  notifies: boolean;
  hasMetrics: boolean;
  repositories: Record<string, RepositoryPolicy>;
}

export interface RepositoryPolicy {
  steps: OptionalStep[];
  approve: ApprovalGate[];
  attempts: number;
  limits: Pick<Limits, 'planRounds' | 'bounces' | 'fixRounds' | 'goalRounds' | 'splits'>;
  stages: { name: string; kind: 'write' | 'judge' }[];
  hasWaveChecks: boolean;
  hasMergeHook: boolean;
  /** Set if other machines may take stories: how long one may be away before it loses them. */
  hostTimeout?: number;
  cast: Cast;
}

/** Who plays which role. Roles and stages that are not listed go to `usual`. */
export interface Cast {
  usual: Actor;
  roles: Record<string, Troupe | undefined>;
  stronger?: Actor;
  fallback?: Actor;
}

export interface Troupe {
  members: Actor[];
  quorum: number;
  confirm?: Actor;
}

/** A configured agent. */
export interface Actor {
  /** Finds its settings in the pinned rules. */
  key: string;
  /** Actors with the same provider meet its limits together. */
  provider: string;
  /** Whether a call can be stopped at its allowance. */
  cappable: boolean;
}

export function troupeFor(cast: Cast, role: string): Troupe {
  return cast.roles[role] ?? { members: [cast.usual], quorum: 1 };
}

export function actorFor(cast: Cast, role: string): Actor {
  return troupeFor(cast, role).members[0] ?? cast.usual;
}
