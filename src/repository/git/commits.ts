import { commitAsTidemill } from './commit-identity.ts';
import { changedFiles, DIFF, readablePatch } from './diff.ts';
import { git, gitBytes, gitList, type GitOptions, lines } from './git.ts';
import { mergeByAttributes, type Merged } from './merge-by-attributes.ts';
import { memoise } from './object-cache.ts';
import { openTrees } from './trees.ts';
import type { Commits } from './types.ts';

export function openCommits(where: GitOptions): Commits {
  const headerOf = memoise({ size: 512 }, (commit: string) => readHeader(where, commit));
  const filesOf = memoise({ size: 8, ids: 2 }, (from: string, to: string) => changedFiles(where, from, to));
  const pathsOf = memoise({ size: 64, ids: 2 }, (from: string, to: string) =>
    gitList([...DIFF, '-z', '--name-only', from, to], where),
  );
  const listingOf = memoise({ size: 8 }, (commit: string) => listFiles(where, commit));
  const mentionsOf = memoise({ size: 16 }, (commit: string, words: string, ...within: string[]) =>
    search(where, commit, words, within),
  );

  // It has its parent's date, so that the same inputs give the same commit.
  const commit = memoise({ size: 256, ids: 2 }, async (tree: string, parent: string, message: string) => {
    const { date } = await headerOf(parent);
    return commitAsTidemill(where, { tree, parents: [parent], date, message: message.replaceAll('\0', '') });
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

  const trees = openTrees(where);
  const commits: Commits = {
    ...trees,
    commit,
    treeOf: async (id) => (await headerOf(id)).tree,
    listFiles: async (id) => [...(await listingOf(id))],
    search: async (id, words, within = []) =>
      new Map(words.length > 0 ? await mentionsOf(id, lines(words), ...within) : []),
    changedPaths: async (from, to) => [...(await pathsOf(from, to))],
    change: async (from, to) => ({
      files: [...(await filesOf(from, to))],
      before: (file) => trees.readFile(from, file),
      after: (file) => trees.readFile(to, file),
    }),
    patch: (from, to, options) => readablePatch(where, [from, to], options),
    summarise: (id) => summarise(where, id),
    before: (ids) =>
      git(['merge-base', '--octopus', '--end-of-options', ...ids.map((id) => `${id}^`)], where),
    replay: (work, onto) => replay(work.base, work.commit, onto),
  };
  return commits;
}

async function readHeader(
  where: GitOptions,
  commit: string,
): Promise<{ tree: string; date: string; parents: string }> {
  const args = ['rev-list', '--no-walk', '--no-commit-header', '--format=%T%n@%ct +0000%n%P', commit, '--'];
  const [tree = '', date = '', parents = ''] = await gitList(args, where);
  return { tree, date, parents };
}

async function summarise(where: GitOptions, commit: string): Promise<string> {
  const options = ['--no-ext-diff', '--no-show-signature', '--stat=100', '--stat-count=20', '--format=%B'];
  // A story that the base took by a squash may have no commit here.
  const shown = await git(['show', ...options, '--end-of-options', commit], { ...where, allow: [128] });
  return shown.replace(/^Tidemill-.*\n?/gm, '');
}

async function listFiles(where: GitOptions, commit: string): ReturnType<Commits['listFiles']> {
  const listing = await git(['ls-tree', '-r', '-z', '--full-tree', commit], where);
  const rows = [...listing.matchAll(/\d+ \w+ (\w+)\t([^\0]+)\0/g)];
  return rows.map(([, blob = '', file = '']) => ({ path: file, blob }));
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
