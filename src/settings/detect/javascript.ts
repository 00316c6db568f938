import { type Commands, type Ecosystem, ifHas } from './ecosystem.ts';
import { attempt, dig, type Survey } from './survey.ts';

export const JAVASCRIPT: Ecosystem[] = [
  {
    name: 'pnpm',
    language: 'javascript',
    marker: (survey) => survey.has('pnpm-lock.yaml') || packageManager(survey).startsWith('pnpm@'),
    commands: (survey) =>
      scripts(survey, 'pnpm', `pnpm install${ifHas(survey, 'pnpm-lock.yaml', ' --frozen-lockfile')}`),
  },
  {
    name: 'yarn',
    language: 'javascript',
    marker: (survey) => survey.has('yarn.lock') || packageManager(survey).startsWith('yarn@'),
    commands: (survey) => {
      const frozen = isModernYarn(survey) ? ' --immutable' : ' --frozen-lockfile';
      return scripts(survey, 'yarn', `yarn install${ifHas(survey, 'yarn.lock', frozen)}`);
    },
  },
  {
    name: 'npm',
    language: 'javascript',
    marker: ({ has }) => has('package.json'),
    commands: (survey) =>
      scripts(
        survey,
        'npm',
        survey.has(/^(package-lock|npm-shrinkwrap)\.json$/) ? 'npm ci' : 'npm install --no-package-lock',
      ),
  },
];

export function packageJson({ read }: Survey, file = 'package.json'): unknown {
  return attempt((): unknown => JSON.parse(read(file)));
}

function packageManager(survey: Survey): string {
  return String(dig(packageJson(survey), 'packageManager'));
}

function scripts(survey: Survey, manager: string, install: string): Commands {
  const manifest = packageJson(survey);
  const script = (name: string): unknown => dig(manifest, 'scripts', name);
  const isWorkspace = survey.has('pnpm-workspace.yaml') || dig(manifest, 'workspaces') !== undefined;
  const members = isWorkspace ? survey.files.filter((file) => file.endsWith('/package.json')) : [];
  const membersTest = members.some((file) => hasTestScript(packageJson(survey, file)));
  const build = ['typecheck', 'build'].find(script);
  const plain = survey.has('tsconfig.json')
    ? 'npx --no-install tsc --noEmit'
    : "git ls-files -z '*.js' '*.mjs' '*.cjs' | xargs -0 -n1 node --check";
  const installs = ['dependencies', 'devDependencies', 'workspaces'].some((key) => dig(manifest, key));
  return {
    setup: installs || manager !== 'npm' ? [install] : [],
    test: hasTestScript(manifest)
      ? `${manager} test`
      : membersTest
        ? everyMembersTest(survey, manager)
        : undefined,
    compile: build ? `${manager} run ${build}` : plain,
  };
}

function hasTestScript(manifest: unknown): boolean {
  const test = dig(manifest, 'scripts', 'test');
  return typeof test === 'string' && !test.includes('no test specified');
}

function everyMembersTest(survey: Survey, manager: string): string {
  if (manager === 'pnpm') return 'pnpm --recursive --if-present test';
  if (manager === 'npm') return 'npm test --workspaces --if-present';
  return isModernYarn(survey) ? 'yarn workspaces foreach --all run test' : 'yarn workspaces run test';
}

function isModernYarn({ read }: Survey): boolean {
  return read('yarn.lock').includes('__metadata:');
}
