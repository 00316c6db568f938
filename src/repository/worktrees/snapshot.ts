// Stores a worktree's files as a tree in the clone.
import { type Omission, omissionIfAny } from '../../domain/omissions.ts';
import { parentsOf } from '../../domain/path-patterns.ts';
import { isFolder, lstatOf } from '../../system/files.ts';
import { filesAddedByAgent, isCopyOfRepository, submoduleFolders } from './agent-git.ts';
import { hasCaseRenames } from './case-renames.ts';
import { type Checkout, gitIn } from './checkout.ts';
import { dependencyFoldersAmong } from './dependency-folders.ts';
import { matcherOf } from './find-files.ts';
import { isOutput, listIgnored } from './ignored-files.ts';
import { scanFolders } from './scan-folders.ts';
import { stageChanges, stageFiles, withSpareIndex } from './stage-files.ts';
import { lastSavedAt, readState } from './state.ts';
import { isUnwritten } from './tracked-files.ts';
import type { LeasedWorktree } from './types.ts';
import { notAmong } from './untracked-files.ts';

export interface SnapshotRules {
  /** Whether an untracked file, by its path in the worktree, is someone's own: no tool's, and not made by set-up. */
  isOwn: (file: string) => boolean;
  /** Whether set-up made this file, and someone has edited it since. */
  isEditedSinceSetup: (file: string) => boolean;
  /** Whether the story asks for this folder, even if it holds dependencies. */
  isWanted: (folder: string) => boolean;
}

export interface Snapshot {
  tree: string;
  omissions: Omission[];
  /** Nested worktrees and clones of the repository itself. */
  copies: string[];
  /** What ignore rules hide. */
  ignored: string[];
}

// Running the tests leaves these behind. Once tracked, they would make every later check change tracked files.
const CACHES = ['**/__pycache__', '**/.{pytest,mypy,ruff}_cache', '**/.DS_Store'];

/** The worktree's checkouts, its own first, and the rules for their files. */
export async function openForSnapshot(
  worktree: LeasedWorktree,
  isWanted: SnapshotRules['isWanted'] = () => false,
): Promise<{ checkouts: [Checkout, ...Checkout[]]; rules: SnapshotRules }> {
  const { checkouts, made, prepared } = await readState(worktree);
  const [own, ...submodules] = checkouts;
  if (!own || !prepared) throw new Error(`The worktree ${worktree.path} has not been prepared.`);
  const [isToolFile, isNew] = [matcherOf([...worktree.toolFiles, ...CACHES]), notAmong(made)];
  const isOwn = (file: string): boolean => isNew(file) && !isToolFile(file.replace(/\/$/, ''));
  const [madeFiles, preparedAt] = [new Set(made), lastSavedAt(worktree)];
  const isEditedSinceSetup = (file: string): boolean => {
    const status = madeFiles.has(file) && !isOutput(file) ? lstatOf(`${own.path}/${file}`) : undefined;
    return status?.isFile() === true && status.mtimeMs > preparedAt;
  };
  return { checkouts: [own, ...submodules], rules: { isOwn, isEditedSinceSetup, isWanted } };
}

/** For a role that only reads: the tracked files as they are now. */
export async function snapshotTracked(worktree: LeasedWorktree): Promise<string> {
  const [original] = (await openForSnapshot(worktree)).checkouts;
  const isUnchanged =
    !isFolder(original.path) || ((await isUnwritten(original)) && !(await hasCaseRenames(original)));
  if (isUnchanged) return worktree.repository.commits.treeOf(original.commit);
  return withSpareIndex(original, async (checkout) => {
    await stageChanges(checkout, () => []);
    return gitIn(checkout, ['write-tree']);
  });
}

export function snapshot(
  worktree: LeasedWorktree,
  original: Checkout,
  rules: SnapshotRules,
): Promise<Snapshot> {
  return withSpareIndex(original, async (checkout) => {
    const chooser = new WorkChooser(worktree, checkout, rules);
    const unstorable = await stageChanges(checkout, (untracked) => chooser.choose(untracked));
    const staged = await gitIn(checkout, ['write-tree']);
    const allIgnored = (await hasWorkOutside(staged, checkout, rules)) ? await listIgnored(checkout) : [];
    const ignored = allIgnored.filter(rules.isOwn);
    const mayBeForced = ignored.length > 0 || allIgnored.some(rules.isEditedSinceSetup);
    const forced = mayBeForced ? forcedAmong(checkout, allIgnored, await filesAddedByAgent(checkout)) : [];
    // `git add -Af` takes ignored dependencies too, and nobody needs to hear of those.
    const ofForced = new WorkChooser(worktree, checkout, rules);
    unstorable.push(...(await stageFiles(checkout, await ofForced.choose(forced))));
    return {
      tree: forced.length > 0 ? await gitIn(checkout, ['write-tree']) : staged,
      omissions: [
        ...omissionIfAny('unstorable', unstorable.filter(rules.isOwn)),
        ...omissionIfAny('dependencies', [...chooser.dependencies]),
        ...omissionIfAny('new-submodule', [...chooser.submodules]),
        ...omissionIfAny('set-up', [...chooser.editedSinceSetup, ...ofForced.editedSinceSetup]),
      ],
      copies: [...chooser.copies],
      ignored,
    };
  });
}

/** Whether anything that the tree lacks could be someone's work. Only then do the ignore rules matter. */
async function hasWorkOutside(tree: string, checkout: Checkout, rules: SnapshotRules): Promise<boolean> {
  const { untracked } = await scanFolders({ ...checkout, commit: tree });
  return untracked.some((file) => rules.isOwn(file) || rules.isEditedSinceSetup(file));
}

/** Sorts untracked files into work and the rest, and remembers the rest. */
class WorkChooser {
  readonly copies = new Set<string>();
  readonly dependencies = new Set<string>();
  readonly submodules = new Set<string>();
  readonly editedSinceSetup = new Set<string>();

  constructor(
    private readonly worktree: LeasedWorktree,
    private readonly checkout: Checkout,
    private readonly rules: SnapshotRules,
  ) {}

  async choose(untracked: string[]): Promise<string[]> {
    for (const file of untracked.filter(this.rules.isEditedSinceSetup)) this.editedSinceSetup.add(file);
    // The sandbox removes `.git/modules`, and git then lists a new submodule's files as if they were plain ones.
    const submodules = (await submoduleFolders(this.checkout)).filter(
      (folder) =>
        untracked.some((file) => file.startsWith(folder)) && lstatOf(`${this.checkout.path}/${folder}.git`),
    );
    const own = untracked
      .filter(this.rules.isOwn)
      .map((file) => submodules.find((folder) => file.startsWith(folder)) ?? file);
    for (const folder of dependencyFoldersAmong(own))
      if (!this.rules.isWanted(folder) && !(await this.isTracked(folder))) this.dependencies.add(folder);
    const files = own.filter((file) => !parentsOf(file).some((folder) => this.dependencies.has(folder)));
    for (const folder of files.filter((file) => file.endsWith('/')))
      if (submodules.includes(folder)) this.submodules.add(folder);
      else if (await isCopyOfRepository(this.checkout, folder)) this.copies.add(folder);
    return files.filter((file) => !this.copies.has(file) && !this.submodules.has(file));
  }

  /** Some projects commit their dependencies. */
  private async isTracked(folder: string): Promise<boolean> {
    const files = await this.worktree.repository.commits.listFiles(this.checkout.commit);
    return files.some((file) => file.path.startsWith(`${folder}/`));
  }
}

function forcedAmong(checkout: Checkout, ignored: string[], added: string[]): string[] {
  const entries = new Set(ignored);
  return added
    .filter((file) => entries.has(file) || parentsOf(file).some((folder) => entries.has(`${folder}/`)))
    .filter((file) => lstatOf(`${checkout.path}/${file}`)?.isDirectory() === false);
}
