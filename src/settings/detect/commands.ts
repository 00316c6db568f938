import path from 'node:path';
import { type Commands, type Ecosystem, ECOSYSTEMS } from './ecosystems.ts';
import { commandIn, filesOfFolder, inFolder, type RepositoryFiles } from './repository-files.ts';

export interface DetectedCommands {
  ecosystems: string[];
  setup: string[];
  checks: string[];
  /** By check, the command that runs only some of its test files. */
  forFiles: Partial<Record<string, string>>;
  /** False when `checks` only compile. */
  hasTests: boolean;
}

type Found = Pick<Ecosystem, 'name' | 'language'> & Commands;

const PART = /^(?!(?:docs?|examples?|samples?|vendor|third_party|tests?)\/)(\w[\w.-]*)\//;

/** The nearest folder, from this one upwards, that has a manifest of its own. The root is `.`. */
export function packageAround(repo: RepositoryFiles, folder: string): string {
  if (folder === '.') return folder;
  const isPackage = ecosystemsOf(filesOfFolder(repo, folder)).some(({ language }) => language !== 'any');
  return isPackage ? folder : packageAround(repo, path.posix.dirname(folder));
}

/** The commands, to be run in the repository's root, that set up and check the package in this folder. */
export function detectCommands(repo: RepositoryFiles, folder: string): DetectedCommands {
  const found = folder === '.' ? foundInRoot(repo) : foundInPackage(repo, folder);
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
    forFiles: Object.fromEntries(
      tested.flatMap(({ test, forFiles }) => (test && forFiles ? [[test, forFiles]] : [])),
    ),
    hasTests: tested.length > 0,
  };
}

/** Whether these set-up commands install what the package around this folder needs. */
export function isSetUp(repo: RepositoryFiles, folder: string, setup: string[]): boolean {
  return detectCommands(repo, packageAround(repo, folder)).setup.every((command) => setup.includes(command));
}

/** The folders of the packages that `init` in this folder is for. */
export function packagesOf(repo: RepositoryFiles, folder: string, setup: string[]): string[] {
  const parts = [...partsOf(repo)].filter((part) => setup.some((run) => run.startsWith(commandIn(part, ''))));
  return folder === '.' ? [folder, ...parts] : [folder];
}

function partsOf({ files }: RepositoryFiles): Set<string> {
  return new Set(files.flatMap((file) => PART.exec(file)?.[1] ?? []));
}

function foundInRoot(repo: RepositoryFiles): Found[] {
  const own = ecosystemsOf(repo).map(({ name, language, commands }) => ({
    name,
    language,
    ...commands(repo),
  }));
  if (own.some(({ test, language }) => test ?? language !== 'any')) return own;
  // The repository only holds its parts, such as `frontend` and `backend`.
  return [...own, ...[...partsOf(repo)].flatMap((folder) => foundInPackage(repo, folder))];
}

function foundInPackage(repo: RepositoryFiles, folder: string): Found[] {
  const outer = packageAround(repo, path.posix.dirname(folder));
  // Its workspace may itself be one part of the repository.
  if (outer !== '.') {
    const inOuter = foundInPackage(filesOfFolder(repo, outer), path.posix.relative(outer, folder));
    return inOuter.map((found) => ({ ...found, ...inFolder(outer, found) }));
  }
  const files = filesOfFolder(repo, folder);
  return ecosystemsOf(files).map(({ name, language, commands }) => {
    const workspace = ecosystemsOf(repo).find((each) => each.language === language);
    const member = workspace?.member?.(repo, folder);
    if (!workspace || !member) return { name, language, ...inFolder(folder, commands(files)) };
    return { name: workspace.name, language, ...member, test: member.test ?? workspace.commands(repo).test };
  });
}

function ecosystemsOf(repo: RepositoryFiles): Ecosystem[] {
  return ECOSYSTEMS.filter(({ marker }) => marker(repo)).filter(
    (one, _, all) => all.find(({ language }) => language === one.language) === one,
  );
}
