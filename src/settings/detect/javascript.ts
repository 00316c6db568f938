import type { Commands, Ecosystem } from './ecosystems.ts';
import { attempt, dig, type RepositoryFiles } from './repository-files.ts';

export const JAVASCRIPT: Ecosystem[] = [
  {
    name: 'pnpm',
    language: 'javascript',
    marker: (repo) => repo.has('pnpm-lock.yaml') || packageManager(repo).startsWith('pnpm@'),
    commands: (repo) =>
      scripts(repo, 'pnpm', `pnpm install${repo.has('pnpm-lock.yaml') ? ' --frozen-lockfile' : ''}`),
  },
  {
    name: 'yarn',
    language: 'javascript',
    marker: (repo) => repo.has('yarn.lock') || packageManager(repo).startsWith('yarn@'),
    commands: (repo) => {
      const frozen = isModernYarn(repo) ? ' --immutable' : ' --frozen-lockfile';
      return scripts(repo, 'yarn', `yarn install${repo.has('yarn.lock') ? frozen : ''}`);
    },
  },
  {
    name: 'npm',
    language: 'javascript',
    marker: ({ has }) => has('package.json'),
    commands: (repo) => {
      const isLocked = repo.has(/^(package-lock|npm-shrinkwrap)\.json$/);
      return scripts(repo, 'npm', isLocked ? 'npm ci' : 'npm install --no-package-lock');
    },
  },
];

export function packageJson({ read }: RepositoryFiles, file = 'package.json'): unknown {
  return attempt((): unknown => JSON.parse(read(file)));
}

function packageManager(repo: RepositoryFiles): string {
  return String(dig(packageJson(repo), 'packageManager'));
}

function scripts(repo: RepositoryFiles, manager: string, install: string): Commands {
  const manifest = packageJson(repo);
  const script = (name: string): unknown => dig(manifest, 'scripts', name);
  const isWorkspace = repo.has('pnpm-workspace.yaml') || dig(manifest, 'workspaces') !== undefined;
  const members = isWorkspace ? repo.files.filter((file) => file.endsWith('/package.json')) : [];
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
    compile: build ? `${manager} run ${build}` : plain,
  };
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

function isModernYarn({ read }: RepositoryFiles): boolean {
  return read('yarn.lock').includes('__metadata:');
}
