import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { copyToUser } from '../repository/git/copy-objects.ts';
import { git, gitBytes, type GitOptions } from '../repository/git/git.ts';
import { ticksFor } from '../repository/git/replay.ts';
import { unlessMissing } from '../system/files.ts';
import type { Delivery } from './build-delivery.ts';
import { readTarget, type TargetBranch } from './target-branch.ts';
import { type EditedStatus, refuseOverlap } from './uncommitted-work.ts';

type Read = (file: string) => Promise<Buffer | undefined>;

/** Moves the user's files, index and branch to the delivery. The branch goes last, so a repeat finishes what a kill left. */
export async function updateCheckout(delivery: Delivery, target: TargetBranch): Promise<void> {
  const { repo, commit } = delivery;
  const { clone, commits } = repo.git;
  if (!isDeepStrictEqual(await readTarget(repo), target))
    throw new Refusal({
      cause: `${target.branch} moved while the checks ran, so nothing was changed.`,
      remedy: 'Accept again.',
    });

  const edited = await refuseOverlap(delivery, target.head);
  const inFiles = await ticked(delivery, edited, (file) =>
    unlessMissing(readFile(path.join(repo.root, file))),
  );
  const inIndex = await tickedIndex(delivery, edited);
  const tree = await commits.restore(commit, target.head, edited.files);
  const withoutTicks = await commits.commit(tree, commit, 'Leave the edited backlog alone\n');
  await copyToUser(clone, withoutTicks, target.head);

  const detached = { ...clone.inUser, detached: true };
  try {
    await git(['update-index', '-q', '--refresh'], { ...detached, allow: [1] });
    await git(['read-tree', '-m', '-u', '--no-recurse-submodules', target.head, withoutTicks], detached);
    for (const [file, content] of inIndex) await stage(detached, file, content);
    for (const [file, content] of inFiles) await writeFile(path.join(repo.root, file), content);
    await git(
      ['update-ref', '-m', 'tidemill accept', `refs/heads/${target.branch}`, commit, target.head],
      detached,
    );
  } catch (error) {
    throw new Refusal({
      cause: `${target.branch} could not be updated. ${messageOf(error)}`,
      remedy: 'Put that right, and accept again.',
    });
  }
}

/** The edited status files as `read` has them, with the delivery's ticks. */
async function ticked(
  { branchCommits, backlogs }: Delivery,
  { files }: EditedStatus,
  read: Read,
): Promise<Map<string, Buffer>> {
  const effects = branchCommits.flatMap((commit) => commit.effects);
  const edited = backlogs.filter(({ statusFiles }) => statusFiles.some((file) => files.includes(file)));
  const changes = await Promise.all(edited.map((backlog) => ticksFor(effects, backlog, read)));
  return new Map(changes.flatMap((each) => [...each]).filter(([file]) => files.includes(file)));
}

/** What was staged stays staged, with the ticks. What was not follows the new commit. */
async function tickedIndex(delivery: Delivery, edited: EditedStatus): Promise<Map<string, Buffer>> {
  const { clone, commits } = delivery.repo.git;
  const contents = await ticked(delivery, edited, async (file) => {
    const { code, stdout } = await gitBytes(['cat-file', 'blob', `:0:${file}`], {
      ...clone.inUser,
      allow: [128],
    });
    return code === 0 ? stdout : undefined;
  });
  for (const file of edited.files.filter((each) => !edited.staged.includes(each))) {
    const committed = await commits.readFile(delivery.commit, file);
    if (committed) contents.set(file, committed);
  }
  return contents;
}

async function stage(where: GitOptions, file: string, content: Buffer): Promise<void> {
  const mode = await git(['ls-files', '--format=%(objectmode)', '--', `:(literal)${file}`], where);
  const blob = await git(['hash-object', '-w', '--stdin'], { ...where, input: content });
  await git(['update-index', '--add', '--cacheinfo', mode || '100644', blob, file], where);
}
