import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { git, gitBytes, type GitOptions } from '../git/git.ts';
import { ticksFor } from '../git/replay.ts';
import { sendOut } from '../git/transfer.ts';
import { unlessMissing } from '../home/files.ts';
import { refuseOverlap, type EditedStatus } from './overlap.ts';
import type { Shipment } from './shipment.ts';
import { readTarget, type Target } from './target.ts';

type Read = (file: string) => Promise<Buffer | undefined>;

/** Moves the user's files, index and branch to the shipment. The branch goes last, so a repeat finishes what a kill left. */
export async function deliver(shipment: Shipment, target: Target): Promise<void> {
  const { site, commit } = shipment;
  const { clone, commits } = site.store;
  if (!isDeepStrictEqual(await readTarget(site), target))
    throw new Refusal({
      cause: `${target.branch} moved while the checks ran, so nothing was changed.`,
      remedy: 'Accept again.',
    });

  const edited = await refuseOverlap(shipment, target.head);
  const inFiles = await ticked(shipment, edited, (file) =>
    unlessMissing(readFile(path.join(site.root, file))),
  );
  const inIndex = await tickedIndex(shipment, edited);
  const withoutTicks = await commits.commit(
    await commits.restore(commit, target.head, edited.files),
    commit,
    'Leave the edited backlog alone\n',
  );
  await sendOut(clone, withoutTicks, target.head);

  const finishing = { ...clone.inUser, detached: true };
  try {
    await git(['update-index', '-q', '--refresh'], { ...finishing, allow: [1] });
    await git(['read-tree', '-m', '-u', '--no-recurse-submodules', target.head, withoutTicks], finishing);
    for (const [file, content] of inIndex) await stage(finishing, file, content);
    for (const [file, content] of inFiles) await writeFile(path.join(site.root, file), content);
    await git(
      ['update-ref', '-m', 'tidemill accept', `refs/heads/${target.branch}`, commit, target.head],
      finishing,
    );
  } catch (error) {
    throw new Refusal({
      cause: `${target.branch} could not be updated. ${messageOf(error)}`,
      remedy: 'Put that right, and accept again.',
    });
  }
}

/** The edited status files as `read` has them, with the shipment's ticks. */
async function ticked(
  { landings, backlogs }: Shipment,
  { files }: EditedStatus,
  read: Read,
): Promise<Map<string, Buffer>> {
  const effects = landings.flatMap((landing) => landing.effects);
  const edited = backlogs.filter(({ statusFiles }) => statusFiles.some((file) => files.includes(file)));
  const changes = await Promise.all(edited.map((backlog) => ticksFor(effects, backlog, read)));
  return new Map(changes.flatMap((each) => [...each]).filter(([file]) => files.includes(file)));
}

/** What was staged stays staged, with the ticks. What was not follows the new commit. */
async function tickedIndex(shipment: Shipment, edited: EditedStatus): Promise<Map<string, Buffer>> {
  const { clone, commits } = shipment.site.store;
  const contents = await ticked(shipment, edited, async (file) => {
    const { code, stdout } = await gitBytes(['cat-file', 'blob', `:0:${file}`], {
      ...clone.inUser,
      allow: [128],
    });
    return code === 0 ? stdout : undefined;
  });
  for (const file of edited.files.filter((each) => !edited.staged.includes(each))) {
    const committed = await commits.readFile(shipment.commit, file);
    if (committed) contents.set(file, committed);
  }
  return contents;
}

async function stage(where: GitOptions, file: string, content: Buffer): Promise<void> {
  const mode = await git(['ls-files', '--format=%(objectmode)', '--', `:(literal)${file}`], where);
  const blob = await git(['hash-object', '-w', '--stdin'], { ...where, input: content });
  await git(['update-index', '--add', '--cacheinfo', mode || '100644', blob, file], where);
}
