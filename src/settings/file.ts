import path from 'node:path';
import { SETTINGS_FILE } from '../domain/settings.ts';
import { readTextFile } from '../system/text-file.ts';

const MAX_BYTES = 100 * 1024;

/** The text of a repository's tidemill.yaml, or of a file that it names, with `\n` for its line ends. */
export async function readSettingsText(root: string, file = SETTINGS_FILE): Promise<string | undefined> {
  return (await readTextFile(path.resolve(root, file), file, MAX_BYTES))?.replace(/\r\n?/g, '\n');
}
