import type { Settings } from '../../domain/settings.ts';

const PREFIX = 'tidemill/';

type BranchSettings = Pick<Settings, 'base' | 'branch' | 'forge' | 'tracker' | 'pullRequests'>;

export interface Branches {
  base: string;
  branch: string;
}

/** Someone who has checked out `tidemill/X` to look at it still means the run on X. */
export function branchesOf(settings: BranchSettings, checkedOut: string | undefined): Branches | undefined {
  const base =
    settings.base ?? (checkedOut?.startsWith(PREFIX) ? checkedOut.slice(PREFIX.length) : checkedOut);
  if (base === undefined) return undefined;
  return { base, branch: settings.branch ?? branchNamedAfter(withoutRemote(base, settings)) };
}

export function branchNamedAfter(base: string): string {
  return `${PREFIX}${base}`;
}

/** On a forge, `main` and `origin/main` are one base, and so have one integration branch. */
function withoutRemote(base: string, { forge, tracker, pullRequests }: BranchSettings): string {
  const remotes = (forge ?? tracker ?? pullRequests) ? [forge?.remote ?? 'origin', 'origin', 'upstream'] : [];
  const remote = remotes.find((name) => base.startsWith(`${name}/`));
  return remote ? base.slice(remote.length + 1) : base;
}
