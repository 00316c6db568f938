// Reads a piece of shell as the simple commands that it has, without running any.
import { posix } from 'node:path';

export interface SimpleCommand {
  /** From the repository's root. */
  folder: string;
  /** The `NAME=value` words before it, and those that were exported earlier. */
  variables: string[];
  /** Without them, and on one line. */
  text: string;
}

const OPENS = /^(if|for|while|until|case)\s|^[({]$|\(\)\s*\{$/;
const CLOSES = /(^|;\s*)(fi|done|esac|\}|\))\s*;?$/;
const HERE_DOCUMENT = /<<-?\s*['"]?(\w+)['"]?.*\n[^]*?^\s*\1$/gm;
const VARIABLES = /^(?:(?:env|export|cross-env)\s+)?((?:\w+=(?:"[^"]*"|'[^']*'|\S*)(?:\s+|$))+)/;
/** Separators are found outside quotes and substitutions. */
const PART = /(?:"[^"]*"|'[^']*'|\$\([^)]*\)|(?<!&)&(?!&)|[^&;])+/g;

/** Leaves out what runs only under a condition, and all that follows a `cd` that cannot be followed. */
export function simpleCommands(script: string, start: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const exported: string[] = [];
  let folder = posix.normalize(start.trim()).replace(/\/$/, '');
  let depth = 0;
  for (const written of script
    .replace(HERE_DOCUMENT, '<<')
    .replace(/\s*\\\r?\n\s*/g, ' ')
    .split('\n')) {
    const line = written.replace(/(^|\s)#[^'"]*$|^\s*#.*/, '').trim();
    if (OPENS.test(line)) depth++;
    const isConditional = depth > 0;
    if (isConditional && CLOSES.test(line)) depth--;
    if (isConditional) continue;

    const outer = /^\(.*\)$/.test(line) ? folder : undefined;
    for (const part of (outer === undefined ? line : line.slice(1, -1)).match(PART) ?? []) {
      const [prefix = '', assignments = ''] = VARIABLES.exec(part.trim()) ?? [];
      const variables = assignments.trim() ? [assignments.trim()] : [];
      const text = part.trim().slice(prefix.length);
      if (/^(cd|pushd|popd)\b/.test(text)) {
        const target = /^cd\s+["']?(?![-/~])([\w@./ -]+?)["']?(\s*\|\|\s*exit.*)?$/.exec(text)?.[1];
        if (target === undefined) return commands;
        folder = posix.join(folder, target).replace(/\/$/, '');
      } else if (text) commands.push({ folder, variables: [...exported, ...variables], text });
      else if (prefix.startsWith('export')) exported.push(...variables.filter((each) => !each.includes('$')));
    }
    folder = outer ?? folder;
  }
  return commands;
}
