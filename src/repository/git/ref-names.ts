import { safeName } from '../../domain/text.ts';

export const RECORDS_REF = 'refs/tidemill/records';

/** Holds the refs that belong to one integration branch. */
export function refFolderOf(branch: string): string {
  return `refs/tidemill/branches/${safeName(branch)}`;
}

export function provenRefOf(branch: string): string {
  return `${refFolderOf(branch)}/proven`;
}

/** Where a remote's branch, such as `origin/main`, was when Tidemill last fetched it. */
export function fetchedRefOf(remoteBranch: string): string {
  return `refs/tidemill/fetched/${safeName(remoteBranch)}`;
}
