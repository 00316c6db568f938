import path from 'node:path';
import { type Fault, Refusal } from '../../domain/refusal.ts';
import type { PinnedRepository, Rules } from '../../domain/rules.ts';
import { type Backlog, HOME_REPOSITORY, type Story } from '../../domain/story.ts';
import { signingFaults } from '../../repository/git/signing.ts';
import { findRoot } from '../../repository/git/user-checkout.ts';
import { readCheckout } from './checkout.ts';
import { resolvePath } from '../../system/files.ts';
import { collecting } from './collect-faults.ts';
import { type PinnedPrompts, pinPrompts } from './prompts.ts';

export interface OtherRepositories {
  /** With one name for each repository, however it was spelled: two names would get two merges at once. */
  stories: Story[];
  repositories: Record<string, PinnedRepository>;
  prompts: Rules['prompts'];
  promptFiles: string[];
}

/** A repository's faults count only if one of the stories in `needed` lives there. */
export async function pinOtherRepositories(
  home: string,
  backlog: Backlog,
  needed: Set<string>,
): Promise<OtherRepositories> {
  const { stories, roots } = await locateRepositories(home, backlog.stories);
  const others: OtherRepositories = { stories, repositories: {}, prompts: {}, promptFiles: [] };
  const faults: Fault[] = [];
  for (const [name, root] of roots) {
    const story = stories.find(({ id, repository }) => repository === name && needed.has(id));
    if (root) {
      const pinned = await collecting(story ? faults : [], () => pinOther(name, root));
      if (!pinned) continue;
      others.repositories[name] = pinned.repository;
      others.prompts[name] = pinned.prompts;
      others.promptFiles.push(...pinned.files);
    } else if (story) {
      const cause = `${story.id} names the repository ${name}, and there is none at ${resolvePath(home, name)}.`;
      const remedy = "Clone it there, or give its path from this repository's root.";
      faults.push({ file: backlog.path, line: story.lines[0] || undefined, cause, remedy });
    }
  }
  if (faults.length > 0) throw new Refusal(...faults);
  return others;
}

export async function withRepositoryNames(home: string, backlog: Backlog): Promise<Backlog> {
  return { ...backlog, stories: (await locateRepositories(home, backlog.stories)).stories };
}

/** `roots` has the other repositories by name, each with nothing if it is not there. */
export async function locateRepositories(
  home: string,
  stories: Story[],
): Promise<{ stories: Story[]; roots: Map<string, string | undefined> }> {
  const roots = new Map<string, string | undefined>();
  const nameOfRoot = new Map([[home, HOME_REPOSITORY]]);
  const names = new Map<string, string>();
  for (const spelling of new Set(stories.map(({ repository }) => repository))) {
    const folder = resolvePath(home, spelling);
    const root = folder === home ? home : await findRoot(folder);
    const known = root && nameOfRoot.get(root);
    if (known) names.set(spelling, known);
    else roots.set(spelling, root);
    if (root && !known) nameOfRoot.set(root, spelling);
  }
  const renamed = stories.map((story) => ({
    ...story,
    repository: names.get(story.repository) ?? story.repository,
  }));
  return { stories: renamed, roots };
}

async function pinOther(
  name: string,
  root: string,
): Promise<PinnedPrompts & { repository: PinnedRepository }> {
  const { repository, settings, placeOf, faults } = await readCheckout(root, {}, false);
  faults.push(...(await signingFaults(root)));
  const prompts = settings && (await collecting(faults, () => pinPrompts(root, settings, placeOf)));
  if (repository && prompts && faults.length === 0) return { repository, ...prompts };
  const placed = (fault: Fault): Fault =>
    fault.file
      ? { ...fault, file: path.join(name, fault.file) }
      : { ...fault, cause: `In ${name}: ${fault.cause}` };
  throw new Refusal(...faults.map(placed));
}
