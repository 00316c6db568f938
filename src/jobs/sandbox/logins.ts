// A job has a copy of its agent's login. Renewing a login voids the old one, so the copy and the original are kept alike.
import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { parseJson } from '../../domain/text.ts';
import { resolveLinks, writeAtomically } from '../../system/files.ts';

export interface LoginCopy {
  original: string;
  copy: string;
  /** Out of the job's reach: what both held when they were last alike. */
  agreed: string;
}

const MOST_BYTES = 256 * 1024;

/** If both have changed, the original counts: whoever renewed it was first. */
export async function syncLogin({ original, copy, agreed }: LoginCopy): Promise<void> {
  const real = resolveLinks(original);
  const [theirs, ours, before] = [real, copy, agreed].map(readPlainFile);
  if (theirs === undefined || parseJson(theirs) === undefined) return;
  const save = async (file: string, content: string): Promise<void> => {
    for (const each of [file, agreed])
      await writeAtomically(each, content, { flush: each === real, mode: 0o600 });
  };
  if (theirs !== before) await save(copy, theirs);
  else if (ours !== undefined && ours !== before && isRenewal(theirs, ours)) await save(real, ours);
}

/** Some CLIs run a key that starts with `!`, expand a `$`, or load settings from an entry that is named by a URL. */
export function isRenewal(before: string, after: string): boolean {
  const [known, now] = [entriesIn(parseJson(before)), entriesIn(parseJson(after))];
  const isHarmless = ([key, value]: Entry): boolean =>
    (!key.includes('/') || known.some(([name]) => name === key)) &&
    (typeof value !== 'string' ||
      !/^\s*!|[$`]/.test(value) ||
      known.some(([name, held]) => name === key && held === value));
  const refreshTokens = (entries: Entry[]): number =>
    entries.filter(([key, value]) => /^refresh(_?token)?$/i.test(key) && Boolean(value)).length;
  // A CLI whose renewal failed empties its login, and the user's must not follow.
  return now.length > 0 && now.every(isHarmless) && refreshTokens(now) >= refreshTokens(known);
}

type Entry = [key: string, value: unknown];

function entriesIn(json: unknown): Entry[] {
  const entries: Entry[] = [['', json]];
  // Iterating over an array also visits what is added meanwhile.
  for (const [, value] of entries)
    if (typeof value === 'object' && value !== null)
      for (const entry of Object.entries(value)) entries.push(entry);
  return entries.slice(1);
}

/** The job may have put a link or a pipe in the copy's place. */
function readPlainFile(file: string): string | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const status = fstatSync(fd);
    return status.isFile() && status.size <= MOST_BYTES ? readFileSync(fd, 'utf8') : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
