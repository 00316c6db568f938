import type { BacklogTask } from './rules.ts';
import type { Limits, OptionalStep, PullRequestSettings, Settings } from './settings.ts';
import type { ApprovalGate } from './story.ts';

/** What workflows know of the pinned rules: numbers and names, never a command or a prompt. */
export interface Policy
  extends
    Pick<Settings, 'concurrency' | 'checkConcurrency' | 'budget' | 'sweep'>,
    Pick<BacklogTask, 'plan' | 'watch'> {
  askTimeout?: number;
  /** How long a provider may be down before a person is asked. */
  outage: number;
  historyEvents: number;
  notifies: boolean;
  hasMetrics: boolean;
  pullRequests?: PullRequestSettings;
  /** Set if the backlog is a tracker's. */
  hasTracker?: boolean;
  repositories: Record<string, RepositoryPolicy>;
}

export interface RepositoryPolicy {
  steps: OptionalStep[];
  approve: ApprovalGate[];
  attempts: number;
  overlap?: Settings['overlap'];
  limits: Pick<Limits, 'planRounds' | 'bounces' | 'fixRounds' | 'goalRounds' | 'splits'>;
  stages: { name: string; kind: 'write' | 'judge' }[];
  hasWaveChecks: boolean;
  hasMergeHook: boolean;
  /** Set if other machines may take stories: how long one may be away before it loses them. */
  hostTimeout?: number;
  /** The agents for each role. */
  cast: RoleAgents;
}

/** Which agents take which role. Roles and stages that are not listed go to `usual`. */
export interface RoleAgents {
  usual: AgentRef;
  roles: Record<string, Panel | undefined>;
  stronger?: AgentRef;
  fallback?: AgentRef;
}

export interface Panel {
  members: AgentRef[];
  quorum: number;
  confirm?: AgentRef;
}

/** A configured agent. */
export interface AgentRef {
  /** Finds its settings in the pinned rules. */
  key: string;
  /** Agents with the same provider meet its limits together. */
  provider: string;
  /** A model has limits of its own, too. Absent in a run of the first release. */
  model?: string;
  /** Whether a call can be stopped at its allowance. */
  cappable: boolean;
}

/** Stands for the model that a CLI picks when it is told none. */
export const DEFAULT_MODEL = 'default';

export function modelLabel({
  provider,
  model = DEFAULT_MODEL,
}: Pick<AgentRef, 'provider' | 'model'>): string {
  return model === DEFAULT_MODEL ? provider : `${provider} (${model})`;
}

export function panelFor(agents: RoleAgents, role: string): Panel {
  return agents.roles[role] ?? { members: [agents.usual], quorum: 1 };
}

export function agentFor(agents: RoleAgents, role: string): AgentRef {
  return panelFor(agents, role).members[0] ?? agents.usual;
}
