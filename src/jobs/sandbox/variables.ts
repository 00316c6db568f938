// Which secrets a confined command does not get. An agent has its own list.
import { type CommandSettings, worktreeCommands } from '../../domain/sandbox.ts';
import type { SandboxSettings } from '../../domain/settings.ts';
import { escapeRegExp } from '../../domain/text.ts';
import { secretVariablesIn } from '../secrets.ts';

/** All that `env` does not list and that the settings do not name in this command, or with no command in any. */
export function withheldVariables(
  settings: CommandSettings & { sandbox: SandboxSettings },
  env: NodeJS.ProcessEnv,
  command?: string,
): string[] {
  const confined = worktreeCommands(settings).filter(({ sandbox }) => sandbox !== false);
  // Only the settings' own words count, since an agent writes probes and names files.
  const named = confined
    .flatMap(({ run, forFiles }) => (forFiles ? [run, forFiles] : run))
    .filter((written) => command === undefined || isMadeFrom(written, command))
    .flatMap((written) => written.match(/(?<=\$\{?)\w+/g) ?? []);
  return secretVariablesIn(env).filter(
    (name) => !settings.sandbox.env.includes(name) && !named.includes(name),
  );
}

function isMadeFrom(written: string, command: string): boolean {
  return new RegExp(`^${written.split('{files}').map(escapeRegExp).join('.*')}$`, 's').test(command);
}
