import { createHash, randomUUID } from 'node:crypto';
import {
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';

/** Readers see the old content or the new, never a part. */
export function writeAtomically(file: string, content: string | Buffer): Promise<void> {
  return atOnce(() => renameSync(draftOf(file, content), file));
}

/** Writes the file unless it exists. Of any number of racing processes, exactly one gets `true`. */
export function createAtomically(file: string, content: string): Promise<boolean> {
  return atOnce(() => {
    const draft = draftOf(file, content);
    try {
      linkSync(draft, file);
      return true;
    } catch (error) {
      if (hasCode(error, 'EEXIST')) return false;
      throw error;
    } finally {
      unlinkSync(draft);
    }
  });
}

export function writeJson(file: string, value: unknown): Promise<void> {
  return writeAtomically(file, `${JSON.stringify(value)}\n`);
}

/** For files that Tidemill wrote itself, whose shape the home's format version vouches for. */
export async function readJson<T>(file: string): Promise<T | undefined> {
  const text = await readText(file);
  // A power cut can leave a renamed file empty.
  return text ? (JSON.parse(text) as T) : undefined;
}

export function readText(file: string): Promise<string | undefined> {
  return unlessMissing(atOnce(() => readFileSync(file, 'utf8')));
}

export async function listFolder(folder: string): Promise<string[]> {
  return (await unlessMissing(atOnce(() => readdirSync(folder)))) ?? [];
}

export async function unlessMissing<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, 'ENOENT') || hasCode(error, 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && error.code === code;
}

export function digest(content: string | Buffer, length = 16): string {
  return createHash('sha256').update(content).digest('hex').slice(0, length);
}

/** These files are small and many. Handing each call to Node's thread pool costs several times the call itself. */
function atOnce<T>(work: () => T): Promise<T> {
  return new Promise((resolve) => resolve(work()));
}

function draftOf(file: string, content: string | Buffer): string {
  mkdirSync(path.dirname(file), { recursive: true });
  const draft = path.join(path.dirname(file), `.${randomUUID()}.draft`);
  writeFileSync(draft, content);
  return draft;
}
