import { randomUUID } from 'node:crypto';
import type { ChangedFile } from '../../domain/code-change.ts';
import type { TreeDifference } from './compare-trees.ts';
import { askBatchGit, gitBytes, GitError, type GitOptions, lines, literalPathspecs } from './git.ts';
import { findObjects, readObject } from './objects.ts';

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

type Range = [from: string, to: string];

export async function changedFiles(
  where: GitOptions,
  range: Range,
  differences: TreeDifference[],
): Promise<ChangedFile[]> {
  if (differences.length === 0) return [];
  const ids = differences.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
  const sizes = new Map((await findObjects(where, ids)).map((found) => [found?.id, found?.size]));
  const files = differences.map(({ path, before, after }) => {
    const [bytesBefore = 0, bytes = 0] = [sizes.get(before?.id), sizes.get(after?.id)];
    const status = !before ? 'added' : after ? 'modified' : 'deleted';
    const file: ChangedFile = { path, status, mode: after?.mode ?? '000000', bytes, added: [], removed: [] };
    return { file, large: Math.max(bytesBefore, bytes) > LARGEST_READ_BYTES };
  });

  // With --text, no attribute can hide a file's lines from the gates.
  const skipped = files.filter(({ large }) => large).map(({ file }) => `:(exclude,literal)${file.path}`);
  const text = (await diffTrees(where, [...DIFF, '-U0', '--text'], range, skipped)).toString();
  const patches = parsePatch(text).values();
  return files.map(({ file, large }) => {
    const patch = large ? undefined : patches.next().value;
    return patch && !isBinary(patch) ? { ...file, added: patch.added, removed: patch.removed } : file;
  });
}

export async function readablePatch(
  where: GitOptions,
  range: Range,
  { paths = [], maxBytes }: { paths?: string[]; maxBytes: number },
): Promise<string> {
  const show = (options: string[], pathspecs: string[] = []): Promise<Buffer> =>
    diffTrees(where, ['diff-tree', '-r', '--find-renames', ...options], range, pathspecs);
  const summary = ['--stat=200', '--summary'];
  const first = await show(paths.length === 0 ? [...summary, '--patch'] : summary);
  if (first.length === 0) return '';
  const rest =
    paths.length === 0 ? [] : [Buffer.from('\n'), await show(['--patch'], literalPathspecs(paths))];
  const whole = Buffer.concat([first, ...rest]);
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

/** Pathspecs cannot change from one question to the next, so with those it takes a process of its own. */
async function diffTrees(
  where: GitOptions,
  args: string[],
  range: Range,
  pathspecs: string[],
): Promise<Buffer> {
  if (pathspecs.length > 0) return (await gitBytes([...args, ...range, '--', ...pathspecs], where)).stdout;
  const trees = await Promise.all(range.map((side) => readObject(where, `${side}^{tree}`)));
  const pair = trees.map(({ id }) => id).join(' ');
  // Git repeats a line that names no object, and heads the diff with the pair if it can read both.
  const end = `end-${randomUUID()}\n`;
  return askBatchGit([...args, '--stdin'], where, { input: lines([pair]) + end, end }, (output) => {
    if (output.toString('latin1', 0, pair.length) !== pair)
      throw new GitError(`git diff-tree failed: bad object in ${pair}`);
    return output.subarray(pair.length + 1);
  });
}

function isBinary({ added, removed }: FilePatch): boolean {
  return added.some(({ text }) => text.includes('\0')) || removed.some((text) => text.includes('\0'));
}
