import { chmod, mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import type { Rules } from '../../domain/rules.ts';
import { DEFAULT_PROOF_MINUTES } from '../../domain/settings.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { declareSecretVariables } from '../../jobs/secrets.ts';
import { digest, readJson, writeAtomically } from '../../system/files.ts';
import { type Project, rulesFile } from '../../system/home-layout.ts';
import { locateCheckout } from '../../system/repository-id.ts';
import { moveRules } from './move-rules.ts';
import { shippedPrompts } from './prompts.ts';

export const RULES_VERSION = 1;

/** Gives the id by which a run names its rules: the hash of their content. */
export async function saveRules(project: Project, rules: Rules): Promise<string> {
  const content = JSON.stringify(rules);
  const id = digest(content);
  const file = rulesFile(project, id);
  // A webhook's URL is a secret.
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await writeAtomically(file, content);
  await chmod(file, 0o600);
  return id;
}

/** If the checkout that they were pinned in has moved or gone, they name the project's in its place. */
export async function loadRules(project: Project, id: string): Promise<Rules> {
  const file = rulesFile(project, id);
  const stored = await readJson<{ version: number }>(file);
  if (!stored) {
    const remedy = 'Start a run with `tidemill run --restart`. Saved work is kept.';
    throw new Refusal({ file, cause: "This run's rules are missing or damaged.", remedy });
  }
  if (stored.version > RULES_VERSION) {
    const cause = `A newer Tidemill started this run: its rules have format ${stored.version}, and this one reads ${RULES_VERSION}.`;
    throw new Refusal({ file, cause, remedy: 'Upgrade Tidemill.' });
  }
  const rules = await withAdditions(stored as Rules);
  declareSecretVariables(rules.settings.serviceTokens);
  const { root = project.root } = rules.repositories[HOME_REPOSITORY] ?? {};
  const isThere = root === project.root || (await isCheckoutOf(project, root));
  return isThere ? rules : moveRules(rules, project.root);
}

/** A run of the first release has no `proof`, and no prompt for asking a planner about tests. */
async function withAdditions(rules: Rules): Promise<Rules> {
  if ('proof' in (rules.settings as object)) return rules;
  const proof = { time: DEFAULT_PROOF_MINUTES * 60_000 };
  for (const { settings } of [rules, ...Object.values(rules.repositories)]) settings.proof = proof;
  const shipped = await shippedPrompts();
  for (const [name, prompts] of Object.entries(rules.prompts))
    rules.prompts[name] = { ...shipped, ...prompts };
  return rules;
}

async function isCheckoutOf(project: Project, root: string): Promise<boolean> {
  const [ours, found] = await Promise.all([locateCheckout(project.root), locateCheckout(root)]);
  return found?.root === root && found.gitDir === ours?.gitDir;
}

/** The absolute paths of the files that have changed or gone since the rules were read from them. */
export async function changedSources({ sources }: Rules): Promise<string[]> {
  const now = await hashSources(Object.keys(sources));
  return Object.keys(sources).filter((file) => now[file] !== sources[file]);
}

/** Leaves out files that cannot be read. */
export async function hashSources(files: string[]): Promise<Rules['sources']> {
  const hashes: Rules['sources'] = {};
  for (const file of new Set(files)) {
    const content = await readFile(file).catch(() => undefined);
    if (content) hashes[file] = digest(content);
  }
  return hashes;
}
