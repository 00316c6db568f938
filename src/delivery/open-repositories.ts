import { stat } from 'node:fs/promises';
import { Refusal } from '../domain/refusal.ts';
import type { Rules } from '../domain/rules.ts';
import { type Backlog, HOME_REPOSITORY } from '../domain/story.ts';
import { readCheckout } from '../settings/rules/checkout.ts';
import { moveRules } from '../settings/rules/move-rules.ts';
import { type OpenRepository, openUnderRules } from '../settings/rules/open-repository.ts';
import { loadRules } from '../settings/rules/stored-rules.ts';
import { listFolder } from '../system/files.ts';
import { type Project, rulesFile, rulesFolder } from '../system/home-layout.ts';

/** The project as its current or last run pinned it, in the checkout that it is seen from. If its home is gone, today's settings are used. */
export async function openPinned(project: Project): Promise<{ repos: OpenRepository[]; backlog?: Backlog }> {
  const id = await latestRules(project);
  const rules =
    id === undefined
      ? await fromCheckout(project.root)
      : moveRules(await loadRules(project, id), project.root);
  const repos = Object.keys(rules.repositories).map((name) => openUnderRules(project, rules, name));
  return { repos: await Promise.all(repos), backlog: rules.backlog };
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

async function fromCheckout(root: string): Promise<Pick<Rules, 'repositories'> & Partial<Rules>> {
  const { repository, faults } = await readCheckout(root);
  if (!repository) throw new Refusal(...faults);
  return { repositories: { [HOME_REPOSITORY]: repository } };
}
