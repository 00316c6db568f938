import { openClone, type Clone } from './clone.ts';
import { openCommits } from './commits.ts';
import { userCommitter, type CommitAsUser } from './identity.ts';
import { openRecords } from './records.ts';
import type { Commits, Records } from './repository.ts';
import { openUserRefs, type UserRefs } from './user-refs.ts';

/** What the parts of a `Repository`, and shipping, are built on. */
export interface Store {
  clone: Clone;
  refs: UserRefs;
  commits: Commits;
  records: Records;
  commitAsUser: CommitAsUser;
}

export interface StoreOptions {
  root: string;
  /** Where the private clone is, or will be. */
  folder: string;
  branch: string;
}

export async function openStore({ root, folder, branch }: StoreOptions): Promise<Store> {
  const clone = await openClone(root, folder);
  const refs = await openUserRefs(clone, branch);
  return {
    clone,
    refs,
    commits: openCommits(clone.inClone),
    records: openRecords(clone, refs),
    commitAsUser: userCommitter(clone),
  };
}
