import { existsSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { AGENT_NAMES, describeAgent } from '../../agents/index.ts';
import { findBacklogs } from '../../backlog/index.ts';
import { git } from '../../repository/git/git.ts';
import { hookChecks } from './commit-hooks.ts';
import type { Commands, Ecosystem } from './ecosystems.ts';
import { ECOSYSTEMS } from './ecosystems.ts';
import { filesOfFolder, filesOfRepository, type RepositoryFiles } from './repository-files.ts';

/** What `init` can tell about a repository and this machine. */
export interface Detected {
  agents: string[];
  backlogs: string[];
  ecosystems: string[];
  setup: string[];
  checks: string[];
  /** False when `checks` only compile. */
  hasTests: boolean;
  hookChecks: string[];
  copy: string[];
}

type Found = Pick<Ecosystem, 'name' | 'language'> & Commands;

/** A plain name needs no quotes after `cd`. */
const PART = /^(?!(?:docs?|examples?|samples?|vendor|third_party|tests?)\/)(\w[\w.-]*)\//;

export async function detect(root: string): Promise<Detected> {
  const repo = await filesOfRepository(root);
  const installedHook = await git(['rev-parse', '--git-path', 'hooks/pre-commit'], { cwd: root });
  const commands = commandsOf(repo);
  const fromHooks = hookChecks(repo, repo.read(installedHook));
  return {
    agents: AGENT_NAMES.filter(isInstalled),
    backlogs: await findBacklogs(root),
    ...commands,
    hookChecks: fromHooks.filter((check) => !commands.checks.includes(check)),
    copy: existsSync(path.join(root, '.env')) && !repo.has('.env') ? ['.env'] : [],
  };
}

function isInstalled(use: string): boolean {
  const { program } = describeAgent({ use, args: [], env: [] });
  return program !== undefined && which.sync(program, { nothrow: true }) !== null;
}

function commandsOf(repo: RepositoryFiles): Pick<Detected, 'ecosystems' | 'setup' | 'checks' | 'hasTests'> {
  const atRoot = ecosystemsIn(repo);
  const found = atRoot.some(({ test, language }) => test ?? language !== 'any')
    ? atRoot
    : [...atRoot, ...ecosystemsBelow(repo)];
  const tested = found.filter(({ test }) => test);
  const candidates = tested.length > 0 ? tested : found;
  // A Makefile beside a language's own tool usually wraps it.
  const specific = candidates.filter(({ language }) => language !== 'any');
  return {
    ecosystems: [...new Set(found.map(({ name }) => name))],
    setup: found.flatMap(({ setup }) => setup),
    checks: (specific.length > 0 ? specific : candidates).flatMap(
      ({ test, compile }) => test ?? compile ?? [],
    ),
    hasTests: tested.length > 0,
  };
}

function ecosystemsIn(repo: RepositoryFiles): Found[] {
  return ECOSYSTEMS.filter(({ marker }) => marker(repo))
    .filter((one, _, all) => all.find(({ language }) => language === one.language) === one)
    .map(({ name, language, commands }) => ({ name, language, ...commands(repo) }));
}

/** For a repository that only holds its parts, such as `frontend` and `backend`. */
function ecosystemsBelow(repo: RepositoryFiles): Found[] {
  const folders = new Set(repo.files.flatMap((file) => PART.exec(file)?.[1] ?? []));
  return [...folders].flatMap((folder) => {
    const inside = (command: string): string => `cd ${folder} && ${command}`;
    return ecosystemsIn(filesOfFolder(repo, folder)).map(({ setup, test, compile, ...ecosystem }) => ({
      ...ecosystem,
      setup: setup.map(inside),
      test: test && inside(test),
      compile: compile && inside(compile),
    }));
  });
}
