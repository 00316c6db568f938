// A second try at a merge that has conflicts, with what `.gitattributes` says about the files.
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { removeFolder, writeAtomically } from '../../system/files.ts';
import { git, gitBytes, type GitOptions } from './git.ts';
import type { Commits } from './types.ts';

export type Merged = Awaited<ReturnType<Commits['replay']>>;

interface Sides {
  base: string;
  ours: string;
  theirs: string;
}

/** The most that `git merge-file` exits with for conflicts, and what it exits with for a binary file. */
const NOT_MERGED = [...Array(128).keys(), 255];

/** Git reads `merge=union` and the like only from a worktree, so this gives it one with just those files. */
export async function mergeByAttributes(
  where: GitOptions,
  commits: Commits,
  sides: Sides,
  merge: (where: GitOptions) => Promise<Merged>,
): Promise<Merged | undefined> {
  const files = (await commits.listFiles(sides.ours)).filter(
    (file) => path.basename(file.path) === '.gitattributes' && !file.path.split('/').includes('..'),
  );
  if (files.length === 0) return undefined;
  const folder = await mkdtemp(path.join(tmpdir(), 'tidemill-attributes-'));
  try {
    for (const file of files)
      await writeAtomically(
        path.join(folder, file.path),
        (await commits.readFile(sides.ours, file.path)) ?? '',
      );
    const inFolder = { cwd: folder, env: { ...where.env, GIT_WORK_TREE: folder } };
    const { tree, conflicts } = await merge(inFolder);
    const settled = new Map<string, Buffer>();
    for (const file of conflicts) {
      const content = await mergeThroughFilter(inFolder, sides, file);
      if (content) settled.set(file, content);
    }
    return {
      tree: settled.size > 0 ? await commits.overlay(tree, settled) : tree,
      conflicts: conflicts.filter((file) => !settled.has(file)),
    };
  } finally {
    await removeFolder(folder);
  }
}

/** Git merges what is stored, which for an encrypted file always conflicts. This merges what a worktree would hold. */
async function mergeThroughFilter(
  where: GitOptions,
  { base, ours, theirs }: Sides,
  file: string,
): Promise<Buffer | undefined> {
  const attributes = await git(['check-attr', '-z', 'filter', 'merge', '--', file], where);
  const [, , filter, , , driver] = attributes.split('\0');
  if (filter === 'unspecified' || filter === 'unset' || driver !== 'unspecified') return undefined;

  const scratch = await mkdtemp(path.join(where.cwd, 'sides-'));
  const versions: string[] = [];
  for (const commit of [ours, base, theirs]) {
    const { code, stdout } = await gitBytes(['cat-file', '--filters', `${commit}:${file}`], {
      ...where,
      allow: [128],
    });
    if (code !== 0) return undefined;
    const version = path.join(scratch, commit);
    await writeFile(version, stdout);
    versions.push(version);
  }
  const merged = await gitBytes(['merge-file', '--stdout', ...versions], { ...where, allow: NOT_MERGED });
  // Conflict markers would be hidden from the gate that looks for them.
  if (merged.code !== 0) return undefined;
  const blob = await git(['hash-object', '-w', '--stdin', `--path=${file}`], {
    ...where,
    input: merged.stdout,
  });
  return (await gitBytes(['cat-file', 'blob', blob], where)).stdout;
}
