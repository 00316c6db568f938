import { openClone } from './clone.ts';
import { userCommitter } from './commit-identity.ts';
import { openCommits } from './commits.ts';
import { openRecords } from './records-ref.ts';
import { keepSound } from './repair-clone.ts';
import { SavedWork } from './saved-work.ts';
import type { Repository } from './types.ts';
import { openUserRefs } from './user-refs.ts';

/** Makes the private clone in `folder` if there is none. Keep the result: it remembers what it has read. */
export async function openRepository(root: string, folder: string, branch: string): Promise<Repository> {
  const clone = await openClone(root, folder);
  const refs = await openUserRefs(clone, branch);
  await keepSound(clone, refs.proven);
  const commits = openCommits(clone.gitDir);
  return {
    clone,
    refs,
    commits,
    records: openRecords(clone, refs),
    savedWork: new SavedWork(clone, refs, commits),
    commitAsUser: userCommitter(clone),
  };
}
