import { parse as parseToml } from 'smol-toml';
import type { Commands, Ecosystem } from './ecosystems.ts';
import { attempt, dig, filesOfFolder, inFolder, type RepositoryFiles } from './repository-files.ts';

const PYTHON_TESTS = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;
const PYTEST_SETTINGS = [
  'pytest.toml',
  '.pytest.toml',
  'pytest.ini',
  '.pytest.ini',
  'pyproject.toml',
  'tox.ini',
  'setup.cfg',
];

export const PYTHON: Ecosystem[] = [
  {
    name: 'uv',
    language: 'python',
    marker: ({ has }) => has('uv.lock'),
    commands: (repo) => uv(repo, repo),
    member: (repo, folder) =>
      dig(pyproject(repo), 'tool', 'uv', 'workspace')
        ? inFolder(folder, uv(repo, filesOfFolder(repo, folder), ' --all-packages'))
        : undefined,
  },
  {
    name: 'Poetry',
    language: 'python',
    marker: (repo) => repo.has('poetry.lock') || dig(pyproject(repo), 'tool', 'poetry') !== undefined,
    commands: (repo) => {
      const hasPytest = /\bpytest\b/.test(repo.read('pyproject.toml'));
      return python(repo, ['poetry install --no-interaction'], 'poetry run python', hasPytest);
    },
  },
  {
    name: 'pip',
    language: 'python',
    marker: ({ has }) => has(/^(pyproject\.toml|setup\.py|requirements\.txt)$/),
    commands: (repo) => python(repo, pipSetup(repo), '.venv/bin/python', true),
  },
];

function uv(root: RepositoryFiles, project: RepositoryFiles, options = ''): Commands {
  const extra = testExtra(project);
  const hasPytest = /^name = "pytest"/m.test(root.read('uv.lock'));
  const sync = `uv sync --locked${options}${extra ? ` --extra ${extra}` : ''}`;
  return python(project, [sync], 'uv run --no-sync python', hasPytest);
}

function python(repo: RepositoryFiles, setup: string[], interpreter: string, hasPytest: boolean): Commands {
  const folder = ['tests', 'test'].find((name) => repo.has(new RegExp(`^${name}/`))) ?? '.';
  // Django's tests need its settings, which pytest has only through a plug-in that the project sets up.
  const isDjango =
    repo.has('manage.py') &&
    !repo.has(/(^|\/)(conftest\.py|pytest\.ini)$/) &&
    !dig(pyproject(repo), 'tool', 'pytest');
  const runner = isDjango ? 'manage.py test' : hasPytest ? '-m pytest' : `-m unittest discover -s ${folder}`;
  // A few files cannot reach a floor of coverage. Without pytest-cov, the option would be an error.
  const noCoverage = /--cov\b/.test(pytestOptions(repo)) ? ' --no-cov' : '';
  return {
    setup,
    test: repo.has(PYTHON_TESTS) ? `${interpreter} ${runner}` : undefined,
    forFiles: runner === '-m pytest' ? `${interpreter} ${runner}${noCoverage} {files}` : undefined,
    compile: `${interpreter} -m compileall -q -x '/[.]' .`,
  };
}

/** The `addopts` of the first file that has settings for pytest, which is the only one that it reads. */
function pytestOptions(repo: RepositoryFiles): string {
  const file = PYTEST_SETTINGS.find((name) => /^\[(tool[.:])?pytest[.\]]/m.test(repo.read(name)));
  const text = repo.read(file ?? '').replace(/^\s*[#;].*\n/gm, '');
  return /^addopts *[=:] *("""[^]*?"""|'''[^]*?'''|\[[^]*?\] *$|.*(\n[ \t].*)*)/m.exec(text)?.[1] ?? '';
}

function pipSetup(repo: RepositoryFiles): string[] {
  const requirements = repo.files.filter((file) =>
    /^(requirements([-_/](dev|tests?))?|(dev|tests?)[-_/]requirements)\.txt$/.test(file),
  );
  const extra = testExtra(repo);
  const installable =
    repo.has('setup.py') || ['project', 'build-system'].some((key) => dig(pyproject(repo), key));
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

function testExtra(repo: RepositoryFiles): string | undefined {
  const extras = dig(pyproject(repo), 'project', 'optional-dependencies');
  return ['test', 'tests', 'testing', 'dev'].find((name) => dig(extras, name));
}

function pyproject({ read }: RepositoryFiles): unknown {
  return attempt(() => parseToml(read('pyproject.toml')));
}
