import { describeAgent } from '../../agents/index.ts';
import { backlogTaskOf, type Rules } from '../../domain/rules.ts';
import type { AgentSettings, PanelSettings, Settings } from '../../domain/settings.ts';
import { isTracked } from '../../domain/story.ts';
import {
  type AgentRef,
  DEFAULT_MODEL,
  type Panel,
  type Policy,
  type RepositoryPolicy,
  type RoleAgents,
} from '../../domain/workflow-policy.ts';
import { digest } from '../../system/files.ts';
import { agentsOf } from '../index.ts';

/** The part of the rules that workflows decide by. */
export function policyOf({ settings, repositories, task, backlog }: Rules): Policy {
  const { concurrency, checkConcurrency, budget, sweep } = settings;
  return {
    concurrency,
    checkConcurrency,
    budget,
    sweep: 'story' in task ? 'never' : sweep,
    ...(task.kind === 'backlog' && { plan: task.plan, watch: task.watch }),
    askTimeout: settings.asks.timeout,
    outage: settings.timeouts.outage,
    historyEvents: settings.limits.historyEvents,
    notifies: settings.notify.length > 0,
    hasMetrics: settings.metrics !== undefined,
    // A revert and a run that only plans end as soon as that is done.
    ...(task.kind !== 'revert' &&
      backlogTaskOf({ task })?.plan !== 'only' && { pullRequests: settings.pullRequests }),
    ...(isTracked(backlog) && { hasTracker: true }),
    repositories: Object.fromEntries(
      Object.entries(repositories).map(([name, pinned]) => [name, repositoryPolicy(pinned.settings)]),
    ),
  };
}

/** A workflow names an agent by its key, so it can only ever name one that the rules have. */
export function agentOf(settings: Settings, { key }: AgentRef): AgentSettings {
  const agent = findAgent(settings, key);
  if (!agent) throw new Error(`The pinned rules have no agent ${key}`);
  return agent;
}

export function findAgent(settings: Settings, key: string): AgentSettings | undefined {
  return agentsOf(settings).find((candidate) => keyOf(settings, candidate) === key);
}

function repositoryPolicy(settings: Settings): RepositoryPolicy {
  const { steps, approve, attempts, overlap, stages, waveChecks, hooks } = settings;
  const { planRounds, bounces, fixRounds, goalRounds, splits } = settings.limits;
  return {
    steps,
    approve,
    attempts,
    overlap,
    limits: { planRounds, bounces, fixRounds, goalRounds, splits },
    stages: stages.map(({ name, kind }) => ({ name, kind })),
    hasWaveChecks: waveChecks.length > 0,
    hasMergeHook: hooks['before-merge'].length > 0,
    hostTimeout: settings.remote === undefined ? undefined : settings.timeouts.host,
    cast: roleAgentsOf(settings),
  };
}

function roleAgentsOf(settings: Settings): RoleAgents {
  const { agent, roles, stages, stronger, fallback } = settings;
  const panels = [...Object.entries(roles), ...stages.map(({ name, panel }) => [name, panel] as const)];
  return {
    usual: agentRefOf(settings, agent),
    roles: Object.fromEntries(panels.map(([role, panel]) => [role, panelOf(settings, panel)])),
    stronger: stronger && agentRefOf(settings, stronger),
    fallback: fallback && agentRefOf(settings, fallback),
  };
}

function panelOf(settings: Settings, { members, quorum, confirm }: PanelSettings): Panel {
  const refs = members.map((member) => agentRefOf(settings, member));
  return { members: refs, quorum, confirm: confirm && agentRefOf(settings, confirm) };
}

function agentRefOf(settings: Settings, agent: AgentSettings): AgentRef {
  const { provider, abilities } = describeAgent(agent);
  return {
    key: keyOf(settings, agent),
    provider,
    model: agent.model ?? DEFAULT_MODEL,
    cappable: abilities.capsCost,
  };
}

/** A command's paths differ from machine to machine, so the agent's place in the settings stands for it. */
function keyOf(settings: Settings, agent: AgentSettings): string {
  const place = agentsOf(settings).findIndex((other) => JSON.stringify(other) === JSON.stringify(agent));
  return digest(JSON.stringify({ ...agent, command: place }), 8);
}
