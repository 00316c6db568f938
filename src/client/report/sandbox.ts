import type { Rules } from '../../domain/rules.ts';
import { unconfinedCommands } from '../../domain/sandbox.ts';
import type { Settings } from '../../domain/settings.ts';
import { oneLine } from '../../domain/text.ts';

export interface SandboxSummary {
  /** Whether it was on in every repository of the run. */
  on: boolean;
  /** The commands that have `sandbox: false`, each with the setting that it is under. */
  outside: { setting: string; command: string }[];
  /** A line for each thing that it refused. */
  refused: string[];
}

export function summariseSandbox(
  { repositories }: Pick<Rules, 'repositories'>,
  refused: string[] = [],
): SandboxSummary {
  const all = Object.values(repositories).map(({ settings }) => settings);
  return { on: all.every(({ sandbox }) => sandbox), outside: all.flatMap(commandsOutside), refused };
}

export function describeSandbox({ on, outside }: Pick<SandboxSummary, 'on' | 'outside'>): string {
  if (!on) return 'Sandbox: off, so agents and checks have all your rights';
  const commands = outside.map(({ setting, command }) => `\`${oneLine(command, 100)}\` (${setting})`);
  return `Sandbox: on${commands.length > 0 ? `, but not for ${commands.join(', ')}` : ''}`;
}

export function commandsOutside(settings: Settings): SandboxSummary['outside'] {
  return settings.sandbox
    ? unconfinedCommands(settings).map(({ key, run }) => ({ setting: key, command: run }))
    : [];
}
