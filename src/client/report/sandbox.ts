import type { Rules } from '../../domain/rules.ts';
import { settingThatAllows, unconfinedCommands } from '../../domain/sandbox.ts';
import { type Settings, SETTINGS_FILE } from '../../domain/settings.ts';
import { oneLine } from '../../domain/text.ts';
import { type Block, code, paragraph } from './blocks.ts';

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

/** Plain text, which follows the word "Sandbox". */
export function describeSandbox({ on, outside }: Pick<SandboxSummary, 'on' | 'outside'>): string {
  if (!on) return 'off, so agents and checks have all your rights';
  const commands = outside.map(({ setting, command }) => `"${oneLine(command, 100)}" (${setting})`);
  return `on${commands.length > 0 ? `, but not for ${commands.join(', ')}` : ''}`;
}

export function refusalBlocks(refused: string[], rules: Rules | undefined): Block[] {
  // With several repositories, a line does not say whose settings it is for.
  const sandbox = rules && Object.keys(rules.repositories).length === 1 && rules.settings.sandbox;
  const setting = sandbox && settingThatAllows(refused, sandbox);
  const advice = `To allow what is advised there, replace sandbox in ${SETTINGS_FILE} with this:`;
  return [...code(refused.join('\n')), ...(setting ? [...paragraph(advice), ...code(setting)] : [])];
}

export function commandsOutside(settings: Settings): SandboxSummary['outside'] {
  return settings.sandbox
    ? unconfinedCommands(settings).map(({ key, run }) => ({ setting: key, command: run }))
    : [];
}
