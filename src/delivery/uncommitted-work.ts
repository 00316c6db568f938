import { lstat } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { gitList, literalPathspecs, withObjectsOf } from '../repository/git/git.ts';
import { isInRepository } from '../settings/rules/backlog.ts';
import { unlessMissing } from '../system/files.ts';
import type { Delivery } from './build-delivery.ts';

/** Status files with text that is not committed. Ticks go into that text, whether or not the delivery's commits have them. */
export interface EditedStatus {
  files: string[];
  staged: string[];
}

/** Refuses if bringing the delivery in would overwrite anything that is not committed, but for status files. */
export async function refuseOverlap(
  { repo, commit, backlogs }: Delivery,
  head: string,
): Promise<EditedStatus> {
  const { clone, commits } = repo.git;
  const changed = await commits.changedPaths(head, commit);
  const status = await gitList(
    ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=all'],
    clone.inUser,
  );
  const pathsWith = (column: number): string[] =>
    status.filter((row) => row[column] !== ' ').map((row) => row.slice('XY '.length));
  const staged = pathsWith(0);

  // What is staged exactly as it will be is no loss. That is also how an accept that was killed leaves things.
  const differing = await gitList(
    ['diff-index', '--cached', '--name-only', '-z', commit],
    withObjectsOf(clone.gitDir, clone.inUser),
  ).then((files) => new Set(files));
  const edited = new Set([...staged.filter((file) => differing.has(file)), ...pathsWith(1)]);
  const statusFiles = backlogs.flatMap((backlog) => backlog.statusFiles).filter(isInRepository);
  const untracked = await untrackedInTheWay(repo.root, changed);
  const overlap = [...new Set([...changed.filter((file) => edited.has(file)), ...untracked])];
  const lost = overlap.filter((file) => !statusFiles.includes(file));
  if (lost.length === 0) {
    const uncommitted = new Set([...edited, ...(await untrackedInTheWay(repo.root, statusFiles))]);
    return { files: statusFiles.filter((file) => uncommitted.has(file)), staged };
  }
  throw new Refusal({
    cause: `Accepting would overwrite your uncommitted work in ${repo.root}:\n${lost.map((file) => `  ${file}`).join('\n')}`,
    remedy: 'Nothing was changed. Commit these files or move them away, and accept again.',
  });
}

/** Ignored files count: git itself would overwrite them without a word. */
async function untrackedInTheWay(root: string, changed: string[]): Promise<string[]> {
  const tracked = new Set(await gitList(['ls-files', '-z'], { cwd: root }));
  const obstacles = await Promise.all(
    changed.filter((file) => !tracked.has(file)).map((file) => obstacleTo(root, file)),
  );
  const pathspecs = literalPathspecs([...new Set(obstacles)].filter((file) => file !== undefined));
  if (pathspecs.length === 0) return [];
  return gitList(['ls-files', '--others', '-z', '--', ...pathspecs], { cwd: root });
}

/** Whatever is at the path, or the file that is where one of its folders must be. */
async function obstacleTo(root: string, file: string): Promise<string | undefined> {
  let reached = '';
  for (const name of file.split('/')) {
    reached = path.posix.join(reached, name);
    const found = await unlessMissing(lstat(path.join(root, reached)));
    if (!found) return undefined;
    if (!found.isDirectory()) break;
  }
  return reached;
}
