import { createHash, type Hash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { access, chmod, readdir, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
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
    const draft = draftOf(file, content, { flush, mode });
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
  return unlessMissing(synchronously(() => readTextSync(file)));
}

export function readTextSync(file: string): string {
  return fs.readFileSync(file, 'utf8');
}

/** Any text may come here, also a whole inline script that is too long to be a path. */
export function isFile(file: string): boolean {
  try {
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A link to a folder is not one. */
export function isFolder(target: string): boolean {
  return lstatOf(target)?.isDirectory() ?? false;
}

/** Synchronous, since that is several times faster for thousands of paths. */
export function lstatOf(target: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(encodeNames(target), { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Whether the path is the folder's, or lies below it. Both are absolute and normalised. */
export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** A path from the settings or the backlog, which may start with `~`. */
export function resolvePath(root: string, written: string): string {
  return /^~(\/|$)/.test(written) ? path.resolve(homedir(), written.slice(2)) : path.resolve(root, written);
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

/** Also removes read-only folders, such as Go's module cache. */
export async function removeDespiteModes(target: string): Promise<void> {
  try {
    await removeFolder(target);
  } catch (error) {
    if (!hasCode(error, 'EACCES') && !hasCode(error, 'EPERM')) throw error;
    // The parent may be shared, as /tmp is, so it changes only if it is in the way.
    const parent = path.dirname(target);
    await access(parent, fs.constants.W_OK | fs.constants.X_OK).catch(() => chmod(parent, 0o755));
    if (fs.lstatSync(encodeNames(target)).isDirectory()) await makeWritable(target);
    await removeFolder(target);
  }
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

export async function hashFile(hash: Hash, file: string): Promise<string> {
  for await (const chunk of fs.createReadStream(encodeNames(file))) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** These files are small and many. Handing each call to Node's thread pool costs several times the call itself. */
function synchronously<T>(work: () => T): Promise<T> {
  return new Promise((resolve) => resolve(work()));
}

function draftOf(file: string, content: string | Buffer, options?: fs.WriteFileOptions): string {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const draft = path.join(path.dirname(file), `.${randomUUID()}.draft`);
  fs.writeFileSync(draft, content, options);
  return draft;
}

async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o755);
  for (const entry of await folderEntries(folder))
    if (entry.isDirectory()) await makeWritable(path.join(folder, entry.name));
}
