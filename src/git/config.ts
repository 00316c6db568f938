export type Setting = [key: string, value: string];

/** Reads the output of `git config --list -z`. */
export function parseConfig(listing: string): Setting[] {
  return listing
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [key = '', ...value] = entry.split('\n');
      return [key, value.length > 0 ? value.join('\n') : 'true'];
    });
}

/** The text of a configuration file. */
export function renderConfig(settings: Setting[]): string {
  return settings.map(renderSetting).join('');
}

function renderSetting([key, value]: Setting): string {
  const [section = '', ...rest] = key.split('.');
  const name = rest.pop() ?? '';
  const subsection = rest.length > 0 ? ` ${quoted(rest.join('.'))}` : '';
  return `[${section}${subsection}]\n\t${name} = ${quoted(value)}\n`;
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
