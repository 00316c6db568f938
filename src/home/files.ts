import { createHash, randomUUID } from 'node:crypto';
import { link, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';

/** Readers see the old content or the new, never a part. */
export async function writeAtomically(file: string, content: string | Buffer): Promise<void> {
  await rename(await draftOf(file, content), file);
}

/** Writes the file unless it exists. Of any number of racing processes, exactly one gets `true`. */
export async function createAtomically(file: string, content: string): Promise<boolean> {
  const draft = await draftOf(file, content);
  try {
    await link(draft, file);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  } finally {
    await rm(draft, { force: true });
  }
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
  return unlessMissing(readFile(file, 'utf8'));
}

export async function listFolder(folder: string): Promise<string[]> {
  return (await unlessMissing(readdir(folder))) ?? [];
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

async function draftOf(file: string, content: string | Buffer): Promise<string> {
  await mkdir(path.dirname(file), { recursive: true });
  const draft = path.join(path.dirname(file), `.${randomUUID()}.draft`);
  await writeFile(draft, content);
  return draft;
}
