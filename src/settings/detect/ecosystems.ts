import { parse as parseToml } from 'smol-toml';
import { attempt, dig, type Survey } from './survey.ts';

export interface Commands {
  setup: string[];
  /** Left out when the repository has no tests. */
  test?: string;
  /** The next best thing to tests. */
  compile?: string;
}

export interface Ecosystem {
  name: string;
  /** Of the ecosystems for one language, the first that matches is the one in use. */
  language: string;
  marker: (survey: Survey) => boolean;
  commands: (survey: Survey) => Commands;
}

const PYTHON_TESTS = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;
const JVM_TESTS = /(^|\/)src\/test\//;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export const ECOSYSTEMS: Ecosystem[] = [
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
      const frozen = survey.read('yarn.lock').includes('__metadata:') ? ' --immutable' : ' --frozen-lockfile';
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
  {
    name: 'uv',
    language: 'python',
    marker: ({ has }) => has('uv.lock'),
    commands: (survey) => {
      const extra = testExtra(survey);
      return python(
        survey,
        [`uv sync --locked${extra ? ` --extra ${extra}` : ''}`],
        'uv run --no-sync python',
        /^name = "pytest"/m.test(survey.read('uv.lock')),
      );
    },
  },
  {
    name: 'Poetry',
    language: 'python',
    marker: (survey) => survey.has('poetry.lock') || dig(pyproject(survey), 'tool', 'poetry') !== undefined,
    commands: (survey) =>
      python(
        survey,
        ['poetry install --no-interaction'],
        'poetry run python',
        /\bpytest\b/.test(survey.read('pyproject.toml')),
      ),
  },
  {
    name: 'pip',
    language: 'python',
    marker: ({ has }) => has(/^(pyproject\.toml|setup\.py|requirements\.txt)$/),
    commands: (survey) => python(survey, pipSetup(survey), '.venv/bin/python', true),
  },
  {
    name: 'Cargo',
    language: 'rust',
    marker: ({ has }) => has('Cargo.toml'),
    // With no tests it still compiles everything.
    commands: (survey) => ({
      setup: [`cargo fetch${ifHas(survey, 'Cargo.lock', ' --locked')}`],
      test: 'cargo test',
    }),
  },
  {
    name: 'Go',
    language: 'go',
    marker: ({ has }) => has('go.mod'),
    commands: ({ has }) => ({
      setup: ['go mod download'],
      test: has(/_test\.go$/) ? 'go test ./...' : undefined,
      compile: 'go vet ./...',
    }),
  },
  {
    name: 'Maven',
    language: 'java',
    marker: ({ has }) => has('pom.xml'),
    commands: ({ has }) => {
      const maven = `${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode`;
      return { setup: [], test: has(JVM_TESTS) ? `${maven} test` : undefined, compile: `${maven} compile` };
    },
  },
  {
    name: 'Gradle',
    language: 'java',
    marker: ({ has }) => has(/^(build|settings)\.gradle(\.kts)?$/),
    commands: ({ has }) => {
      const gradle = `${has('gradlew') ? './gradlew' : 'gradle'} --no-daemon`;
      return {
        setup: [],
        test: has(JVM_TESTS) ? `${gradle} test` : undefined,
        compile: `${gradle} assemble`,
      };
    },
  },
  {
    name: 'make',
    language: 'any',
    marker: ({ has }) => MAKEFILES.some(has),
    commands: ({ read }) => {
      const makefile = MAKEFILES.map(read).join('\n');
      const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(makefile));
      return { setup: [], test: target && `make ${target}`, compile: 'make' };
    },
  },
];

export function packageJson({ read }: Survey): unknown {
  return attempt((): unknown => JSON.parse(read('package.json')));
}

function packageManager(survey: Survey): string {
  return String(dig(packageJson(survey), 'packageManager'));
}

function scripts(survey: Survey, manager: string, install: string): Commands {
  const manifest = packageJson(survey);
  const script = (name: string): unknown => dig(manifest, 'scripts', name);
  const test = script('test');
  const hasTests = typeof test === 'string' && !test.includes('no test specified');
  const build = ['typecheck', 'build'].find(script);
  const plain = survey.has('tsconfig.json')
    ? 'npx --no-install tsc --noEmit'
    : "git ls-files -z '*.js' '*.mjs' '*.cjs' | xargs -0 -n1 node --check";
  const installs = ['dependencies', 'devDependencies', 'workspaces'].some((key) => dig(manifest, key));
  return {
    setup: installs || manager !== 'npm' ? [install] : [],
    test: hasTests ? `${manager} test` : undefined,
    compile: build ? `${manager} run ${build}` : plain,
  };
}

function python(survey: Survey, setup: string[], interpreter: string, hasPytest: boolean): Commands {
  const folder = ['tests', 'test'].find((name) => survey.has(new RegExp(`^${name}/`))) ?? '.';
  const runner = hasPytest ? 'pytest' : `unittest discover -s ${folder}`;
  return {
    setup,
    test: survey.has(PYTHON_TESTS) ? `${interpreter} -m ${runner}` : undefined,
    compile: `${interpreter} -m compileall -q -x '/[.]' .`,
  };
}

function pipSetup(survey: Survey): string[] {
  const requirements = survey.files.filter((file) =>
    /^(requirements([-_/](dev|tests?))?|(dev|tests?)[-_/]requirements)\.txt$/.test(file),
  );
  const extra = testExtra(survey);
  const installable =
    survey.has('setup.py') || ['project', 'build-system'].some((key) => dig(pyproject(survey), key));
  const wanted = [
    ...requirements.map((file) => `-r ${file}`),
    ...(installable ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    'pytest',
  ];
  // Before Python 3.13 a virtual environment does not ignore itself.
  return [
    "python3 -m venv .venv && echo '*' > .venv/.gitignore",
    `.venv/bin/pip install ${wanted.join(' ')}`,
  ];
}

function testExtra(survey: Survey): string | undefined {
  const extras = dig(pyproject(survey), 'project', 'optional-dependencies');
  return ['test', 'tests', 'testing', 'dev'].find((name) => dig(extras, name));
}

function pyproject({ read }: Survey): unknown {
  return attempt(() => parseToml(read('pyproject.toml')));
}

function ifHas({ has }: Survey, file: string, flag: string): string {
  return has(file) ? flag : '';
}
