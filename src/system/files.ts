import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { parseJson } from '../domain/text.ts';
import { encodeNames } from './file-names.ts';

/** Readers see the old content or the new, never a part. With `flush`, that holds after a power cut too. */
export function writeAtomically(
  file: string,
  content: string | Buffer,
  { flush = false, mode }: { flush?: boolean; mode?: number | undefined } = {},
): Promise<void> {
  return synchronously(() => {
    const draft = draftOf(file, content, flush);
    if (mode !== undefined) fs.chmodSync(draft, mode);
    fs.renameSync(draft, file);
  });
}

/** Writes the file unless it exists. Of any number of racing processes, exactly one gets `true`. */
export function createAtomically(file: string, content: string): Promise<boolean> {
  return synchronously(() => {
    const draft = draftOf(file, content);
    try {
      fs.linkSync(draft, file);
      return true;
    } catch (error) {
      if (hasCode(error, 'EEXIST')) return false;
      throw error;
    } finally {
      fs.unlinkSync(draft);
    }
  });
}

export function writeJson(file: string, value: unknown): Promise<void> {
  return writeAtomically(file, `${JSON.stringify(value)}\n`);
}

/** For files that Tidemill wrote itself, whose shape the home's format version vouches for. */
export async function readJson<T>(file: string): Promise<T | undefined> {
  // A power cut can leave a renamed file empty, cut short or full of zeros. It then counts as never written.
  return parseJson((await readText(file)) ?? '') as T | undefined;
}

export async function readJsonFiles<Value>(folder: string): Promise<Value[]> {
  const names = (await listFolder(folder)).filter((name) => name.endsWith('.json'));
  const values = await Promise.all(names.map((name) => readJson<Value>(path.join(folder, name))));
  return values.filter((value) => value !== undefined);
}

export function readText(file: string): Promise<string | undefined> {
  return unlessMissing(synchronously(() => fs.readFileSync(file, 'utf8')));
}

export async function listFolder(folder: string): Promise<string[]> {
  return (await unlessMissing(synchronously(() => fs.readdirSync(folder)))) ?? [];
}

export async function folderEntries(folder: string): Promise<fs.Dirent[]> {
  return (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [];
}

/** Also for a path whose last parts do not exist. */
export function resolveLinks(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return path.join(resolveLinks(path.dirname(file)), path.basename(file));
  }
}

export function removeFolder(folder: string): Promise<void> {
  return rm(encodeNames(folder), { recursive: true, force: true, maxRetries: 3 });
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
function synchronously<T>(work: () => T): Promise<T> {
  return new Promise((resolve) => resolve(work()));
}

function draftOf(file: string, content: string | Buffer, flush = false): string {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const draft = path.join(path.dirname(file), `.${randomUUID()}.draft`);
  fs.writeFileSync(draft, content, { flush });
  return draft;
}
