import type { ChangedFile } from '../../domain/code-change.ts';
import { git, gitBytes, gitList, type GitOptions, lines, literalPathspecs } from './git.ts';

export interface FilePatch {
  /** Its `diff --git` line. */
  header: string;
  /** What git says before the lines: modes and blob ids. */
  preamble: string[];
  added: ChangedFile['added'];
  removed: string[];
}

export const DIFF = ['diff-tree', '-r', '--no-renames', '--ignore-submodules=none'];
const LARGEST_READ_BYTES = 8 * 1024 * 1024;
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted' };

export async function changedFiles(where: GitOptions, from: string, to: string): Promise<ChangedFile[]> {
  const raw = await git([...DIFF, '-z', from, to], where);
  const rows = [...raw.matchAll(/:\d+ (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g)];
  if (rows.length === 0) return [];

  const input = lines(rows.flatMap((row) => row.slice(2, 4)));
  const sizes = await gitList(['cat-file', '--batch-check=%(objectsize)'], { ...where, input });
  const files = rows.map(([, mode = '', , , letter = '', path = ''], index) => {
    const [before = 0, bytes = 0] = sizes.slice(index * 2, index * 2 + 2).map((size) => Number(size) || 0);
    const status = STATUSES[letter] ?? 'modified';
    const file: ChangedFile = { path, status, mode, bytes, added: [], removed: [] };
    return { file, large: Math.max(before, bytes) > LARGEST_READ_BYTES };
  });

  // With --text, no attribute can hide a file's lines from the gates.
  const skipped = files.filter(({ large }) => large).map(({ file }) => `:(exclude,literal)${file.path}`);
  const text = await git([...DIFF, '-U0', '--text', from, to, '--', ...skipped], where);
  const patches = parsePatch(text).values();
  return files.map(({ file, large }) => {
    const patch = large ? undefined : patches.next().value;
    return patch && !isBinary(patch) ? { ...file, added: patch.added, removed: patch.removed } : file;
  });
}

export async function readablePatch(
  where: GitOptions,
  range: [from: string, to: string],
  { paths = [], maxBytes }: { paths?: string[]; maxBytes: number },
): Promise<string> {
  const diff = ['diff-tree', '-r', '--find-renames', ...range];
  const [summary, patch] = await Promise.all([
    gitBytes([...diff, '--stat=200', '--summary'], where),
    gitBytes([...diff, '--patch', '--', ...literalPathspecs(paths)], where),
  ]);
  if (summary.stdout.length === 0) return '';
  const whole = Buffer.concat([summary.stdout, Buffer.from('\n'), patch.stdout]);
  if (whole.length <= maxBytes) return whole.toString();
  const kept = whole.subarray(0, whole.lastIndexOf('\n', maxBytes) + 1);
  return `${kept.toString()}[The diff is cut here: ${whole.length - kept.length} more bytes are not shown.]\n`;
}

/** Reads a diff that was made with `-U0`. */
export function parsePatch(text: string): FilePatch[] {
  const files: FilePatch[] = [];
  let line: number | undefined;
  for (const row of text.split('\n')) {
    const file = files.at(-1);
    if (row.startsWith('diff --git ')) {
      // A file that becomes a link is shown twice.
      if (row !== file?.header) files.push({ header: row, preamble: [], added: [], removed: [] });
      line = undefined;
    } else if (row.startsWith('@@ ')) line = Number(/\+(\d+)/.exec(row)?.[1]);
    else if (line === undefined) file?.preamble.push(row);
    else if (row.startsWith('+')) file?.added.push({ line: line++, text: row.slice(1) });
    else if (row.startsWith('-')) file?.removed.push(row.slice(1));
  }
  return files;
}

function isBinary({ added, removed }: FilePatch): boolean {
  return added.some(({ text }) => text.includes('\0')) || removed.some((text) => text.includes('\0'));
}
