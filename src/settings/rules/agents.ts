import path from 'node:path';
import which from 'which';
import { describeAgent } from '../../agents/index.ts';
import type { Fault } from '../../domain/refusal.ts';
import type { AgentSettings, PanelSettings, Settings } from '../../domain/settings.ts';
import { INTERPRETER } from '../../jobs/sandbox/toolchains.ts';
import { isFile, resolvePath } from '../../system/files.ts';
import { agentEntries, agentsOf, type SettingsReading } from '../index.ts';

/** Points agents that are scripts of the repository at the checkout's copy, which no story can edit. */
export function withAbsoluteAgents(settings: Settings, root: string): Settings {
  const absolute = (agent: AgentSettings): AgentSettings =>
    agent.command ? { ...agent, command: absoluteCommand(agent.command, root) } : agent;
  const absolutePanel = ({ members, quorum, confirm }: PanelSettings): PanelSettings => ({
    members: members.map(absolute),
    quorum,
    confirm: confirm && absolute(confirm),
  });
  return {
    ...settings,
    agent: absolute(settings.agent),
    stronger: settings.stronger && absolute(settings.stronger),
    fallback: settings.fallback && absolute(settings.fallback),
    roles: Object.fromEntries(Object.entries(settings.roles).map(([role, of]) => [role, absolutePanel(of)])),
    stages: settings.stages.map((stage) => ({ ...stage, panel: absolutePanel(stage.panel) })),
  };
}

/** One fault for each program that cannot be started, at the first key that names it. */
export function missingAgents(settings: Settings, placeOf: SettingsReading['placeOf']): Fault[] {
  const faults = new Map<string, Fault>();
  for (const { key, agent } of agentEntries(settings)) {
    const fault = startFault(agent);
    if (fault && !faults.has(fault.cause)) faults.set(fault.cause, { ...placeOf(...key), ...fault });
  }
  return [...faults.values()];
}

export function unpricedWarnings(settings: Settings): string[] {
  if (settings.budget.usd === undefined && settings.budget.story.usd === undefined) return [];
  const priced = ({ model, use }: AgentSettings): boolean =>
    [model, use].some((n) => n && n in settings.prices);
  const isBounded = settings.budget.tokens !== undefined || settings.budget.calls !== undefined;
  const remedy = isBounded
    ? 'Your other ceilings still hold. To count its dollars, add it to prices.'
    : 'Add it to prices, or set budget.tokens or budget.calls.';
  const warnings = agentsOf(settings).flatMap((agent) => {
    const { label, abilities } = describeAgent(agent);
    if (abilities.reportsCost === true || priced(agent)) return [];
    const reports = abilities.reportsCost === 'unknown' ? 'may not report' : 'does not report';
    return `${label} ${reports} its cost, and the dollar budget cannot count a cost that is unknown. ${remedy}`;
  });
  return [...new Set(warnings)];
}

function absoluteCommand([program = '', ...args]: string[], root: string): string[] {
  const script = INTERPRETER.test(path.basename(program))
    ? args.findIndex((arg) => !arg.startsWith('-'))
    : -1;
  return [
    program.includes('/') ? resolvePath(root, program) : program,
    ...args.map((arg, index) =>
      index === script && isFile(resolvePath(root, arg)) ? resolvePath(root, arg) : arg,
    ),
  ];
}

export function startFault(agent: AgentSettings): Fault | undefined {
  const { program } = describeAgent(agent);
  if (!program) {
    return {
      cause: `The agent "${agent.use}" names no program.`,
      remedy: 'Add `command: [program, argument]`.',
    };
  }
  if (which.sync(program, { nothrow: true })) return undefined;
  if (!program.includes('/')) {
    return {
      cause: `The agent's program "${program}" is not on PATH.`,
      remedy: 'Install it, or name another agent.',
    };
  }
  return isFile(program)
    ? { cause: `The agent's program ${program} is not executable.`, remedy: 'Run `chmod +x` on it.' }
    : {
        cause: `The agent's program ${program} does not exist.`,
        remedy: "Give its path from the repository's root.",
      };
}
