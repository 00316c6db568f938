// What the `sandbox` setting means, in the terms that the settings, the jobs and the report share.
import { type SandboxSettings, SETTINGS_FILE, type SettingsCommand, type Settings } from './settings.ts';
import { oneLine } from './text.ts';

/** In `network`: any host but this machine. */
export const OPEN_NETWORK = 'open';

/** In a step's folder: a line for each thing that the sandbox refused one of its jobs. */
export const DENIAL_LOG = 'denials.log';

export interface Address {
  /** In lower case, and without brackets. In a list of allowed addresses, `*` stands for any beginning. */
  host: string;
  /** Absent for any port. */
  port?: number;
}

/** Something that a job tried, by the key of `sandbox` that would allow it. */
export interface Denial {
  key: 'read' | 'write' | 'network' | 'env';
  what: string;
  /** Set if no setting allows it: what it is. */
  never?: string;
  /** Set if a setting could allow it, but should not: what it is. */
  unsafe?: string;
}

export interface CommandSettings extends Pick<Settings, 'setup' | 'teardown' | 'checks' | 'waveChecks'> {
  hooks: Partial<Settings['hooks']>;
}

const TRIED: Record<Denial['key'], string> = {
  read: 'to read',
  write: 'to write to',
  network: 'to connect to',
  env: 'the variable',
};

const ADVICE = `To allow it, add under sandbox in ${SETTINGS_FILE}:`;
const ADVISED = / (\w+): \[("(?:[^"\\]|\\.)*")\]$/;

/** Reads `HOST` or `HOST:PORT`. */
export function parseAddress(text: string): Address | undefined {
  const [, bracketed, name, port] =
    /^(?:\[([\da-f:.]+)\]|((?:\*\.)?\w[\w.-]*))(?::(\d{1,5}))?$/i.exec(text) ?? [];
  const host = (bracketed ?? name)?.toLowerCase().replace(/\.$/, '');
  if (!host) return undefined;
  if (port === undefined) return { host };
  return Number(port) > 0 && Number(port) < 65_536 ? { host, port: Number(port) } : undefined;
}

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}${port === undefined ? '' : `:${port}`}`;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|::1?)$/.test(host);
}

export function describeDenial({ key, what, never, unsafe }: Denial): string {
  const shown = oneLine(what, 300);
  const refused = `The sandbox refused ${TRIED[key]} ${shown}`;
  if (never) return `${refused}, which is ${never}. No setting allows that.`;
  if (unsafe)
    return `${refused}, which is ${unsafe}. Allowing that would let a story change what runs outside.`;
  return `${refused}. ${ADVICE} ${key}: [${JSON.stringify(shown)}]`;
}

/** The whole setting, with all that these lines of `describeDenial` advise. Nothing if they add nothing. */
export function settingThatAllows(denials: string[], sandbox: SandboxSettings): string | undefined {
  const advised = denials.map((line) => ADVISED.exec(line) ?? []);
  const lists = (Object.keys(TRIED) as Denial['key'][]).map((key) => {
    const had = new Set(sandbox[key].map((entry) => JSON.stringify(entry)));
    const all = new Set([
      ...had,
      ...advised.flatMap(([, under, entry = '']) => (under === key ? entry : [])),
    ]);
    return { line: all.size > 0 ? `\n  ${key}: [${[...all].join(', ')}]` : '', isNew: all.size > had.size };
  });
  return lists.some(({ isNew }) => isNew) ? `sandbox:${lists.map(({ line }) => line).join('')}` : undefined;
}

export function asCommand(command: string | SettingsCommand): SettingsCommand {
  return typeof command === 'string' ? { run: command } : command;
}

/** Every command of the settings that runs in a worktree, with the key that it is under. */
export function worktreeCommands(
  settings: CommandSettings,
): (SettingsCommand & { key: string; forFiles?: string })[] {
  const { setup, teardown, checks, waveChecks, hooks } = settings;
  return Object.entries({ setup, teardown, checks, waveChecks, ...hooks }).flatMap(([key, commands]) =>
    commands.map((command) => ({ ...asCommand(command), key })),
  );
}

export function unconfinedCommands(settings: CommandSettings): ReturnType<typeof worktreeCommands> {
  return worktreeCommands(settings).filter(({ sandbox }) => sandbox === false);
}
