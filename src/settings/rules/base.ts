import { type Fault, Refusal } from '../../domain/refusal.ts';
import type { PinnedRepository } from '../../domain/rules.ts';
import { count } from '../../domain/text.ts';
import {
  type Filter,
  filtersOf,
  lockedFilterWarning,
  missingFilterFault,
} from '../../repository/git/filters.ts';
import { git, gitBytes } from '../../repository/git/git.ts';
import { currentBranch, findCommit, resolveBase } from '../../repository/git/user-checkout.ts';
import type { SettingsReading } from '../index.ts';
import { type Branches, branchesOf, branchNamedAfter } from './branches.ts';
import { collecting } from './collect-faults.ts';
import { locateForge } from './forge-location.ts';

export interface PinnedBase extends Pick<PinnedRepository, 'base' | 'baseCommit' | 'branch' | 'forge'> {
  lockedFilters: Filter[];
  warnings: string[];
}

/** Where a repository's work starts from, and where it lands. */
export async function pinBase(
  root: string,
  { basics: settings, placeOf }: SettingsReading,
  isHome = true,
): Promise<PinnedBase> {
  if (!settings.base && !(await findCommit(root, 'HEAD'))) {
    const remedy = 'Make one: `git add -A && git commit -m Start`.';
    throw new Refusal({ cause: 'The repository has no commit yet.', remedy });
  }
  const branches = branchesOf(settings, await currentBranch(root));
  if (!branches) {
    const remedy = 'Check out a branch, or set `base` in tidemill.yaml.';
    throw new Refusal({ cause: 'HEAD is detached, so there is no branch to start from.', remedy });
  }
  const faults: Fault[] = [];
  const located = isHome
    ? await collecting(faults, () => locateForge(root, branches.base, settings))
    : undefined;
  const base = located?.base ?? branches.base;
  const baseCommit = await collecting(faults, () =>
    located?.base ? fetchForgeBase(root, base) : resolveBase(root, base),
  );
  const misnamed = await branchFault(root, branches);
  if (misnamed) faults.push({ ...(settings.branch && placeOf('branch')), ...misnamed });
  const filters = baseCommit ? await filtersOf(root, baseCommit) : [];
  faults.push(...filters.filter(({ state }) => state === 'missing').map(missingFilterFault));
  if (!baseCommit || faults.length > 0) throw new Refusal(...faults);
  const lockedFilters = filters.filter(({ state }) => state === 'locked');
  const warnings = [
    ...lockedFilters.map(lockedFilterWarning),
    ...(settings.branch ? [] : await renamedBranchWarnings(root, branches)),
    ...(base === branches.base ? [] : await unpushedWarnings(root, branches.base, { base, baseCommit })),
  ];
  return { ...branches, base, baseCommit, ...(located && { forge: located.forge }), lockedFilters, warnings };
}

/** The usual remedy, a local branch as the base, is none here. */
async function fetchForgeBase(root: string, base: string): Promise<string> {
  const faults: Fault[] = [];
  const commit = await collecting(faults, () => resolveBase(root, base));
  if (commit) return commit;
  const remedy =
    'Pull requests need a base that the forge has. Check that `git fetch` works, and push the branch or set `base` to another.';
  throw new Refusal(...faults.map((fault) => ({ ...fault, remedy })));
}

async function renamedBranchWarnings(root: string, { base, branch }: Branches): Promise<string[]> {
  const former = branchNamedAfter(base);
  if (former === branch || !(await findCommit(root, `refs/heads/${former}`))) return [];
  return [
    `The run lands on ${branch}, and leaves ${former} as it is. To go on from that, set \`branch: ${former}\`.`,
  ];
}

async function unpushedWarnings(
  root: string,
  local: string,
  { base, baseCommit }: Pick<PinnedBase, 'base' | 'baseCommit'>,
): Promise<string[]> {
  const tip = await findCommit(root, `refs/heads/${local}`);
  const ahead = tip ? Number(await git(['rev-list', '--count', `${baseCommit}..${tip}`], { cwd: root })) : 0;
  if (ahead === 0) return [];
  return [
    `Pull requests start from ${base}, so the run leaves out ${count(ahead, 'commit')} that only ${local} has.`,
  ];
}

async function branchFault(root: string, { base, branch }: Branches): Promise<Fault | undefined> {
  const remedy = 'Set `branch` in tidemill.yaml to another name.';
  const ref = `refs/heads/${branch}`;
  const { code } = await gitBytes(['check-ref-format', ref], { cwd: root, allow: [1] });
  if (code !== 0 || /^(-|HEAD$|@$|refs\/)/.test(branch)) {
    return { cause: `"${branch}" is not a valid name for the integration branch.`, remedy };
  }
  const remotes = (await git(['remote'], { cwd: root })).split('\n');
  if ([branch, ref, ...remotes.map((remote) => `${remote}/${branch}`)].includes(base)) {
    const cause = `The integration branch "${branch}" is also the base, which only \`tidemill accept\` may change.`;
    return { cause, remedy: `${remedy} If you checked it out to look at it, go back to your own branch.` };
  }
  const existing = await git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'], { cwd: root });
  const clash = existing
    .split('\n')
    .find((name) => branch.startsWith(`${name}/`) || name.startsWith(`${branch}/`));
  return clash
    ? { cause: `git cannot have a branch "${branch}" beside the branch "${clash}".`, remedy }
    : undefined;
}
