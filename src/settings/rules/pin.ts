import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { describeFault, type Fault, Refusal } from '../../domain/refusal.ts';
import type { PinnedRepository, Rules } from '../../domain/rules.ts';
import { SETTINGS_FILE } from '../../domain/settings.ts';
import { HOME_REPOSITORY, placedWarnings } from '../../domain/story.ts';
import { count, oneLine } from '../../domain/text.ts';
import { signingFaults } from '../../repository/git/signing.ts';
import { commonDirOf, findRoot, uncommittedPaths } from '../../repository/git/user-checkout.ts';
import { unlessMissing } from '../../system/files.ts';
import type { Project } from '../../system/home-layout.ts';
import { openHome } from '../../system/home.ts';
import { projectFor } from '../../system/projects.ts';
import { missingAgents, unpricedWarnings } from './agents.ts';
import {
  type BacklogChoice,
  backlogFiles,
  canTick,
  passedOverWarnings,
  readBacklog,
  storiesOfTask,
} from './backlog.ts';
import { gitFaults, readCheckout, readRunnableSettings, uncheckedWarnings } from './checkout.ts';
import { collecting, NO_GIT, notARepository } from './collect-faults.ts';
import { pinOtherRepositories } from './other-repositories.ts';
import { pinPrompts } from './prompts.ts';
import { sandboxWarnings, serviceTokenWarnings } from './sandbox.ts';
import { hashSources, RULES_VERSION } from './stored-rules.ts';

export interface PinOptions extends BacklogChoice {
  concurrency?: number;
}

export interface Pinned {
  project: Project;
  rules: Rules;
  warnings: string[];
}

/** Reads everything that a run obeys from the user's checkout, or refuses with every fault at once. */
export async function pinRules(options: PinOptions): Promise<Pinned> {
  const { task, concurrency } = options;
  const dir = (await unlessMissing(realpath(options.dir))) ?? path.resolve(options.dir);
  const faults = await gitFaults();
  if (faults.includes(NO_GIT)) throw new Refusal(...faults);
  const root = await findRoot(dir);
  if (!root) throw new Refusal(...faults, ...(await faultsOutsideRepository({ ...options, dir })));

  const checkout = await readCheckout(root, { concurrency });
  const { settings, basics, repository, placeOf } = checkout;
  faults.push(...checkout.faults, ...(await signingFaults(root)));
  const prompts = settings && (await collecting(faults, () => pinPrompts(root, settings, placeOf)));
  const backlog = await collecting(faults, () => readBacklog(root, { ...options, dir }, basics));

  const needed = backlog && (await collecting(faults, () => storiesOfTask(task, backlog, basics.waveSize)));
  const others =
    backlog && (await collecting(faults, () => pinOtherRepositories(root, backlog, needed ?? new Set())));
  const home = await collecting(faults, openHome);
  if (faults.length > 0 || !repository || !prompts || !backlog || !others || !home)
    // The base and the backlog both look for the forge.
    throw new Refusal(...new Map(faults.map((fault) => [describeFault(fault), fault])).values());

  const repositories = { [HOME_REPOSITORY]: repository, ...others.repositories };
  // The jobs of every repository descend from the one worker, which has the tokens.
  for (const { settings: other } of Object.values(others.repositories))
    other.serviceTokens = repository.settings.serviceTokens;
  const rules: Rules = {
    version: RULES_VERSION,
    settings: repository.settings,
    repositories,
    task,
    backlog: { ...backlog, stories: others.stories },
    ticks: await canTick(repository, backlog),
    prompts: { [HOME_REPOSITORY]: prompts.prompts, ...others.prompts },
    sources: await hashSources([
      ...Object.values(repositories).map((each) => path.join(each.root, SETTINGS_FILE)),
      ...backlogFiles(backlog).map((file) => path.resolve(root, file)),
      ...prompts.files,
      ...others.promptFiles,
    ]),
  };
  const warnings = [
    ...checkout.warnings,
    ...(await checkoutWarnings(rules)),
    ...(await passedOverWarnings(root, { ...options, dir }, backlog)),
    ...backlogWarnings(rules),
    ...unpricedWarnings(rules.settings),
    ...serviceTokenWarnings(rules.settings),
    ...unproposedWarnings(rules),
  ];
  return {
    project: await projectFor(home, { root, gitDir: await commonDirOf(root) }, repository.branch),
    rules,
    warnings,
  };
}

/** What can still be found out with no repository to ask. */
async function faultsOutsideRepository(options: PinOptions): Promise<Fault[]> {
  const { settings, basics, faults, placeOf } = await readRunnableSettings(options.dir);
  if (settings) {
    faults.push(...missingAgents(settings, placeOf));
    // Without settings this may be any folder at all, and far too large to search.
    if (!settings.tracker) await collecting(faults, () => readBacklog(options.dir, options, basics));
  }
  return [notARepository(options.dir), ...faults];
}

async function checkoutWarnings({ repositories, sources }: Rules): Promise<string[]> {
  const warningsOf = async ([name, { root, settings }]: [string, PinnedRepository]): Promise<string[]> => {
    // The rules' own files are read as they are, committed or not.
    const leftOut = (await uncommittedPaths(root)).filter((file) => !(path.join(root, file) in sources));
    const warnings = [
      ...uncommittedWarnings(leftOut),
      ...uncheckedWarnings(settings),
      ...sandboxWarnings(root, settings),
    ];
    return warnings.map((warning) => (name === HOME_REPOSITORY ? warning : `In ${name}: ${warning}`));
  };
  return (await Promise.all(Object.entries(repositories).map(warningsOf))).flat();
}

function uncommittedWarnings(files: string[]): string[] {
  if (files.length === 0) return [];
  const more = files.length > 3 ? ` and ${count(files.length - 3, 'other')}` : '';
  return [
    `The run does not include your uncommitted changes: ${oneLine(files.slice(0, 3).join(', '))}${more}.`,
  ];
}

function unproposedWarnings({ settings, repositories }: Rules): string[] {
  const others = Object.keys(repositories).filter((name) => name !== HOME_REPOSITORY);
  if (!settings.pullRequests || others.length === 0) return [];
  return [
    `Pull requests are opened only for this repository. Work in ${oneLine(others.join(', '))} waits for \`tidemill accept\`.`,
  ];
}

function backlogWarnings({ backlog, ticks }: Rules): string[] {
  const own = placedWarnings(backlog);
  if (ticks || backlog.statusFiles.length === 0) return own;
  return [
    `${backlog.path} is not committed or passes through a git filter, so stories will not be marked done in it as they land. Their commits still record them.`,
    ...own,
  ];
}
