import { gitList, type GitOptions } from './git.ts';

export type ConfigEntry = [key: string, value: string];

/** The settings that these options of `git config` list. */
export async function readConfig(where: GitOptions, options: string[]): Promise<ConfigEntry[]> {
  return (await gitList(['config', '-z', ...options], where)).map((entry) => {
    const [key = '', ...value] = entry.split('\n');
    return [key, value.length > 0 ? value.join('\n') : 'true'];
  });
}

/** The text of a configuration file. */
export function renderConfig(settings: ConfigEntry[]): string {
  return settings.map(renderSetting).join('');
}

function renderSetting([key, value]: ConfigEntry): string {
  const [section = '', ...rest] = key.split('.');
  const name = rest.pop() ?? '';
  const subsection = rest.length > 0 ? ` ${quoted(rest.join('.'))}` : '';
  return `[${section}${subsection}]\n\t${name} = ${quoted(value)}\n`;
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
