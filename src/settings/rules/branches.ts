import type { Settings } from '../../domain/settings.ts';

const PREFIX = 'tidemill/';

export interface Branches {
  base: string;
  branch: string;
}

/** Someone who has checked out `tidemill/X` to look at it still means the run on X. */
export function branchesOf(
  settings: Pick<Settings, 'base' | 'branch'>,
  checkedOut: string | undefined,
): Branches | undefined {
  const base =
    settings.base ?? (checkedOut?.startsWith(PREFIX) ? checkedOut.slice(PREFIX.length) : checkedOut);
  return base === undefined ? undefined : { base, branch: settings.branch ?? `${PREFIX}${base}` };
}
