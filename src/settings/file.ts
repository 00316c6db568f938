import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { decodeText } from '../backlog/decode.ts';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { unlessMissing } from '../home/files.ts';

export const SETTINGS_FILE = 'tidemill.yaml';

const MAX_BYTES = 100 * 1024;

/** The text of a repository's tidemill.yaml, if it has one. */
export async function readSettingsText(root: string): Promise<string | undefined> {
  return readTextFile(path.join(root, SETTINGS_FILE), SETTINGS_FILE);
}

/** A small file that a person wrote, in any encoding, with `\n` for its line ends. Faults call it `name`. */
export async function readTextFile(file: string, name: string): Promise<string | undefined> {
  const unreadable = (error: unknown): never => {
    throw new Refusal({ file: name, cause: `It cannot be read: ${messageOf(error)}` });
  };
  const found = await unlessMissing(stat(file)).catch(unreadable);
  if (!found) return undefined;
  if (!found.isFile()) throw new Refusal({ file: name, cause: 'It is not a file.' });
  if (found.size > MAX_BYTES) {
    throw new Refusal({ file: name, cause: `It is over ${MAX_BYTES / 1024} KB.`, remedy: 'Shorten it.' });
  }
  return decodeText(await readFile(file).catch(unreadable), name).replace(/\r\n?/g, '\n');
}
