import type { Commands, Ecosystem } from './ecosystems.ts';
import { javascriptForFiles } from './javascript-for-files.ts';
import { attempt, dig, filesOfFolder, inFolder, type RepositoryFiles } from './repository-files.ts';

interface Manager extends Pick<Ecosystem, 'name' | 'marker'> {
  install: (repo: RepositoryFiles) => string;
}

const NPM_LOCKFILE = /^(package-lock|npm-shrinkwrap)\.json$/;

const PACKAGE_OF_TOOL: Partial<Record<string, string>> = { tsc: 'typescript', biome: '@biomejs/biome' };

const MANAGERS: Manager[] = [
  {
    name: 'pnpm',
    marker: (repo) => repo.has('pnpm-lock.yaml') || packageManager(repo).startsWith('pnpm@'),
    install: ({ has }) => `pnpm install${has('pnpm-lock.yaml') ? ' --frozen-lockfile' : ''}`,
  },
  {
    name: 'yarn',
    marker: (repo) => repo.has('yarn.lock') || packageManager(repo).startsWith('yarn@'),
    install: (repo) => {
      const frozen = isModernYarn(repo) ? ' --immutable' : ' --frozen-lockfile';
      return `yarn install${repo.has('yarn.lock') ? frozen : ''}`;
    },
  },
  {
    name: 'npm',
    marker: ({ has }) => has('package.json'),
    install: ({ has }) => (has(NPM_LOCKFILE) ? 'npm ci' : 'npm install --no-package-lock'),
  },
];

export const JAVASCRIPT: Ecosystem[] = MANAGERS.map(({ name, marker, install }) => ({
  name,
  language: 'javascript',
  marker,
  commands: (repo) => scripts(repo, name, install(repo)),
  member: (repo, folder) => {
    const files = filesOfFolder(repo, folder);
    const hasOwnLockfile = [NPM_LOCKFILE, 'pnpm-lock.yaml', 'yarn.lock'].some(files.has);
    if (!isWorkspace(repo) || hasOwnLockfile) return undefined;
    return { ...inFolder(folder, scripts(files, name, '')), setup: [install(repo)] };
  },
}));

export function packageJson({ read }: RepositoryFiles, file = 'package.json'): unknown {
  return attempt((): unknown => JSON.parse(read(file)));
}

/** The package's own package manager, or else its workspace's. */
export function managerOf(root: RepositoryFiles, project: RepositoryFiles): string {
  const own = project.has(NPM_LOCKFILE) || !isWorkspace(root) ? [project] : [project, root];
  return MANAGERS.find(({ marker }) => own.some(marker))?.name ?? 'npm';
}

/** How to start one of the package's programs, if set-up installs it. */
export function javascriptTool(
  root: RepositoryFiles,
  project: RepositoryFiles,
  tool: string,
): string | undefined {
  const name = PACKAGE_OF_TOOL[tool] ?? tool;
  const dependsOnIt = (repo: RepositoryFiles): boolean =>
    ['dependencies', 'devDependencies'].some((key) => dig(packageJson(repo), key, name) !== undefined);
  if (!dependsOnIt(project) && !(isWorkspace(root) && dependsOnIt(root))) return undefined;
  if (isPlugAndPlay(project) || isPlugAndPlay(root)) return `yarn ${tool}`;
  return `${launcherOf(managerOf(root, project))} ${tool}`;
}

function launcherOf(manager: string): string {
  return manager === 'pnpm' ? 'pnpm exec' : 'npx --no-install';
}

function packageManager(repo: RepositoryFiles): string {
  return String(dig(packageJson(repo), 'packageManager'));
}

function scripts(repo: RepositoryFiles, manager: string, install: string): Commands {
  const manifest = packageJson(repo);
  const script = (name: string): unknown => dig(manifest, 'scripts', name);
  const members = isWorkspace(repo) ? repo.files.filter((file) => file.endsWith('/package.json')) : [];
  const membersHaveTests = members.some((file) => hasTestScript(packageJson(repo, file)));
  const membersTest = membersHaveTests ? everyMembersTest(repo, manager) : undefined;
  const build = ['typecheck', 'build'].find(script);
  const plain = repo.has('tsconfig.json')
    ? 'npx --no-install tsc --noEmit'
    : "git ls-files -z '*.js' '*.mjs' '*.cjs' | xargs -0 -n1 node --check";
  const installs = ['dependencies', 'devDependencies', 'workspaces'].some((key) => dig(manifest, key));
  return {
    setup: installs || manager !== 'npm' ? [install] : [],
    test: hasTestScript(manifest) ? `${manager} test` : membersTest,
    forFiles: isPlugAndPlay(repo) ? undefined : javascriptForFiles(repo, manifest, launcherOf(manager)),
    compile: build ? `${manager} run ${build}` : plain,
  };
}

function isWorkspace(repo: RepositoryFiles): boolean {
  return repo.has('pnpm-workspace.yaml') || dig(packageJson(repo), 'workspaces') !== undefined;
}

function hasTestScript(manifest: unknown): boolean {
  const test = dig(manifest, 'scripts', 'test');
  return typeof test === 'string' && !test.includes('no test specified');
}

function everyMembersTest(repo: RepositoryFiles, manager: string): string {
  if (manager === 'pnpm') return 'pnpm --recursive --if-present test';
  if (manager === 'npm') return 'npm test --workspaces --if-present';
  return isModernYarn(repo) ? 'yarn workspaces foreach --all run test' : 'yarn workspaces run test';
}

/** There is no node_modules then, and only yarn can start a program. */
function isPlugAndPlay(repo: RepositoryFiles): boolean {
  return isModernYarn(repo) && !/^nodeLinker: *["']?node-modules/m.test(repo.read('.yarnrc.yml'));
}

function isModernYarn({ read }: RepositoryFiles): boolean {
  return read('yarn.lock').includes('__metadata:');
}
