import { encodeOwnCommit } from './commit-identity.ts';
import { changedFiles, DIFF, readablePatch } from './diff.ts';
import { git, gitBytes, gitList, type GitOptions, inGitDir, lines } from './git.ts';
import { listTree } from './listing.ts';
import { mergeByAttributes, type Merged } from './merge-by-attributes.ts';
import { memoise } from './object-cache.ts';
import { looseObjectWriter, readCommit, readObject } from './objects.ts';
import { openTrees } from './trees.ts';
import type { Commits } from './types.ts';

export function openCommits(gitDir: string): Commits {
  const where = inGitDir(gitDir);
  const write = looseObjectWriter(gitDir);
  const { compare, ...trees } = openTrees(where, write);
  const headerOf = memoise({ size: 512 }, async (commit: string) => {
    const { id, tree, parents, time } = await readCommit(where, commit);
    return { id, tree, parents: parents.join(' '), time };
  });
  const differencesOf = memoise({ size: 16, ids: 2 }, compare);
  const filesOf = memoise({ size: 8, ids: 2 }, async (from: string, to: string) =>
    changedFiles(where, [from, to], await differencesOf(from, to)),
  );
  const mentionsOf = memoise({ size: 16 }, (commit: string, words: string, ...within: string[]) =>
    search(where, commit, words, within),
  );
  const summaryOf = memoise({ size: 64 }, (commit: string) => summarise(where, commit));

  // It has its parent's date, so that the same inputs give the same commit.
  const commit = memoise({ size: 256, ids: 2 }, async (tree: string, parent: string, message: string) => {
    const [{ id, time }, stored] = await Promise.all([headerOf(parent), readObject(where, `${tree}^{tree}`)]);
    return write(
      'commit',
      encodeOwnCommit({ tree: stored.id, parents: [id], message: message.replaceAll('\0', '') }, time),
    );
  });

  /** Before git 2.40, the only way to choose a merge's base is to make it the parent of both sides. */
  async function childOf(base: string, side: string): Promise<string> {
    const { tree, parents } = await headerOf(side);
    return parents === base ? side : commit(tree, base, 'One side of a merge\n');
  }

  const replay = memoise(
    { size: 64, ids: 3 },
    async (base: string, work: string, onto: string): Promise<Merged> => {
      if (base === onto) return { tree: (await headerOf(work)).tree, conflicts: [] };
      const sides = await Promise.all([childOf(base, onto), childOf(base, work)]);
      const merged = await merge(where, sides);
      if (merged.conflicts.length === 0) return merged;
      const again = (inFolder: GitOptions): Promise<Merged> => merge(inFolder, sides);
      return (await mergeByAttributes(where, commits, { base, ours: onto, theirs: work }, again)) ?? merged;
    },
  );

  const commits: Commits = {
    ...trees,
    commit,
    treeOf: async (id) => (await headerOf(id)).tree,
    search: async (id, words, within = []) =>
      new Map(words.length > 0 ? await mentionsOf(id, lines(words), ...within) : []),
    listFiles: async (id) => (await listTree(gitDir, id)).allFiles.slice(),
    changedPaths: async (from, to) => (await differencesOf(from, to)).map(({ path }) => path),
    change: async (from, to) => ({
      files: [...(await filesOf(from, to))],
      before: (file) => trees.readFile(from, file),
      after: (file) => trees.readFile(to, file),
    }),
    patch: (from, to, options) => readablePatch(where, [from, to], options),
    summarise: summaryOf,
    before: (ids) =>
      git(['merge-base', '--octopus', '--end-of-options', ...ids.map((id) => `${id}^`)], where),
    replay: (work, onto) => replay(work.base, work.commit, onto),
  };
  return commits;
}

async function summarise(where: GitOptions, commit: string): Promise<string> {
  const options = ['--no-ext-diff', '--no-show-signature', '--stat=100', '--stat-count=20', '--format=%B'];
  // A story that the base took by a squash may have no commit here.
  const shown = await git(['show', ...options, '--end-of-options', commit], { ...where, allow: [128] });
  return shown.replace(/^Tidemill-.*\n?/gm, '');
}

async function search(
  where: GitOptions,
  commit: string,
  words: string,
  within: string[],
): ReturnType<Commits['search']> {
  const found = new Map<string, string[]>();
  const options = ['-I', '-z', '-w', '-F', '--no-color', '--no-line-number', '--no-column', '--full-name'];
  const args = ['grep', ...options, '-f', '-', commit, '--', ...within];
  const output = await git(args, { ...where, input: words, allow: [1] });
  for (const [, file = '', line = ''] of output.matchAll(/\w+:([^\0]+)\0([^\n]*)\n?/g)) {
    if (!found.has(file)) found.set(file, []);
    found.get(file)?.push(line);
  }
  return found;
}

async function merge(where: GitOptions, [ours, theirs]: [string, string]): Promise<Merged> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const { code, stdout } = await gitBytes(args, { ...where, allow: [1] });
  const [tree = '', ...conflicts] = stdout.toString().split('\0').filter(Boolean);
  if (code === 0 || conflicts.length > 0) return { tree, conflicts };
  // A conflict between renamed folders belongs to no one file.
  return { tree, conflicts: await gitList([...DIFF, '-z', '--name-only', ours, tree], where) };
}
