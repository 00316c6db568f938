// `status` loads this, so it keeps clear of zod and execa.
import { existsSync } from 'node:fs';
import type { PinnedRepository, Rules } from '../../domain/rules.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { gitList, lines } from '../../repository/git/git.ts';
import { isAncestor } from '../../repository/git/log.ts';
import { fetchedRefOf, provenRefOf, RECORDS_REF } from '../../repository/git/ref-names.ts';
import type { Project } from '../../system/home-layout.ts';
import { askGit } from '../../system/repository-id.ts';
import { branchesToday } from '../runs/find-project.ts';

/** Where a repository's integration branch and its base are now. Any of them may be missing. */
export interface BranchEnds {
  repository: string;
  root: string;
  branch: string | undefined;
  proven: string | undefined;
  base: string | undefined;
  /** The ids of the records that bear on what is outstanding. The others change with every call. */
  records: (string | undefined)[];
}

type Place = Pick<PinnedRepository, 'root' | 'branch'> & Partial<PinnedRepository>;

const RECORDS = ['accepted.json', 'ledger.json', 'pull-requests.json', 'revisions.json'];

/** Mostly one git command for each repository. With no rules, today's settings name the base. */
export async function readBranchEnds(project: Project, rules: Rules | undefined): Promise<BranchEnds[]> {
  const places: Record<string, Place> = rules?.repositories ?? { [HOME_REPOSITORY]: await placeOf(project) };
  const present = Object.entries(places).filter(([, { root }]) => existsSync(root));
  return Promise.all(present.map(([repository, place]) => endsOf(repository, place)));
}

async function endsOf(repository: string, place: Place): Promise<BranchEnds> {
  const { root, base: name = 'HEAD', baseCommit = name } = place;
  const bases = [`refs/heads/${name}`, name, baseCommit, fetchedRefOf(name)].map(
    (each) => `${each}^{commit}`,
  );
  const names = [
    `refs/heads/${place.branch}`,
    provenRefOf(place.branch),
    ...bases,
    ...RECORDS.map((file) => `${RECORDS_REF}:${file}`),
  ];
  const rows = await gitList(['cat-file', '--batch-check=%(objectname)'], { cwd: root, input: lines(names) });
  const [branch, proven, ...rest] = rows.map((row) => (/^[0-9a-f]+$/.test(row) ? row : undefined));
  const [local, tracked, pinned, fetched] = rest;
  // What Tidemill has merged on a forge is in the base, although the user has not fetched it yet.
  const isBehind = fetched && tracked && !local && (await isAncestor({ cwd: root }, tracked, fetched));
  const base = isBehind ? fetched : (local ?? tracked ?? pinned);
  return { repository, root, branch, proven, base, records: rest.slice(bases.length) };
}

async function placeOf({ root, branch }: Project): Promise<Place> {
  if (!(await askGit(root, 'for-each-ref', provenRefOf(branch)))) return { root, branch };
  return { root, branch, base: (await branchesToday(root)).base };
}
