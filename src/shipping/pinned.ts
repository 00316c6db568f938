import { stat } from 'node:fs/promises';
import { Refusal } from '../domain/refusal.ts';
import type { PinnedRepository } from '../domain/rules.ts';
import type { Backlog } from '../domain/story.ts';
import { repositoryOn } from '../git/index.ts';
import { openStore, type Store } from '../git/store.ts';
import { listFolder } from '../home/files.ts';
import { repositoryFolder, rulesFile, rulesFolder, type Project } from '../home/layout.ts';
import { readCheckout } from '../rules/checkout.ts';
import { loadRules } from '../rules/store.ts';
import { listKeptRuns } from '../runs/receipts.ts';
import { openWorkplace } from '../site/site.ts';
import type { Worktrees } from '../worktrees/worktree.ts';

/** One of a project's repositories, opened outside a run. */
export interface PinnedSite extends PinnedRepository {
  project: Project;
  folder: string;
  store: Store;
}

/** The project as its current or last run pinned it. If its home is gone, today's settings stand in. */
export async function openPinned(project: Project): Promise<{ sites: PinnedSite[]; backlog?: Backlog }> {
  const id = await latestRules(project);
  const rules = id === undefined ? undefined : await loadRules(project, id);
  const repositories = rules ? Object.values(rules.repositories) : [await fromCheckout(project.root)];
  const sites = repositories.map(async (repository) => {
    const folder = repositoryFolder(project, repository.root);
    return { ...repository, project, folder, store: await openStore({ ...repository, folder }) };
  });
  return { sites: await Promise.all(sites), backlog: rules?.backlog };
}

export function worktreesOf(site: PinnedSite): Worktrees {
  const repository = repositoryOn(site.store, { ...site.settings, tick: () => Promise.resolve(new Map()) });
  return openWorkplace(site.project, site, repository).worktrees;
}

/** Read from the home, so that it takes no server. A run that a crash cut short counts. */
export async function hasOpenRun(project: Project): Promise<boolean> {
  const [latest] = await listKeptRuns(project);
  return latest !== undefined && latest.receipt === undefined;
}

async function latestRules(project: Project): Promise<string | undefined> {
  const ids = (await listFolder(rulesFolder(project))).flatMap(
    (name) => /^(\w+)\.json$/.exec(name)?.[1] ?? [],
  );
  const saved = await Promise.all(
    ids.map(async (id) => ({ id, at: (await stat(rulesFile(project, id))).mtimeMs })),
  );
  return saved.sort((a, b) => b.at - a.at)[0]?.id;
}

async function fromCheckout(root: string): Promise<PinnedRepository> {
  const { repository, faults } = await readCheckout(root);
  if (!repository) throw new Refusal(...faults);
  return repository;
}
