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

/** How to start one of the project's Python tools, if set-up installs it. */
export function pythonTool(
  root: RepositoryFiles,
  project: RepositoryFiles,
  tool: string,
): string | undefined {
  const named = new RegExp(`(^|")${tool}(?![\\w-])`, 'm');
  const names = (list: unknown): boolean =>
    named.test(typeof list === 'string' ? list : JSON.stringify(list ?? ''));
  const manifest = pyproject(project);
  const inExtra = names(dig(manifest, 'project', 'optional-dependencies', testExtra(project) ?? ''));
  if (project.has('uv.lock') || dig(pyproject(root), 'tool', 'uv', 'workspace')) {
    const groups = [dig(manifest, 'tool', 'uv', 'default-groups') ?? 'dev'].flat().map(String);
    const synced = groups.flatMap((group) => dependencyGroup(manifest, group));
    const isSynced = inExtra || names([synced, dig(manifest, 'tool', 'uv', 'dev-dependencies')]);
    return isSynced ? `uv run --no-sync ${tool}` : undefined;
  }
  if (project.has('poetry.lock') || dig(manifest, 'tool', 'poetry'))
    return names([dig(manifest, 'tool', 'poetry'), dig(manifest, 'dependency-groups')])
      ? `poetry run ${tool}`
      : undefined;
  const isInstalled = inExtra || requirementFiles(project).map(project.read).some(names);
  return isInstalled ? `.venv/bin/${tool}` : undefined;
}

function dependencyGroup(manifest: unknown, name: string, callers: string[] = []): unknown[] {
  if (callers.includes(name)) return [];
  const groups = dig(manifest, 'dependency-groups');
  return [name === 'all' ? groups : dig(groups, name)].flat().flatMap((entry) => {
    const included = dig(entry, 'include-group');
    return typeof included === 'string' ? dependencyGroup(manifest, included, [...callers, name]) : [entry];
  });
}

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
  const extra = testExtra(repo);
  const installable =
    repo.has('setup.py') || ['project', 'build-system'].some((key) => dig(pyproject(repo), key));
  const wanted = [
    ...requirementFiles(repo).map((file) => `-r ${file}`),
    ...(installable ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    'pytest',
  ];
  // Before Python 3.13 a virtual environment does not ignore itself.
  return [
    "python3 -m venv .venv && echo '*' > .venv/.gitignore",
    `.venv/bin/pip install ${wanted.join(' ')}`,
  ];
}

function requirementFiles({ files }: RepositoryFiles): string[] {
  return files.filter((file) =>
    /^(requirements([-_/](dev|tests?))?|(dev|tests?)[-_/]requirements)\.txt$/.test(file),
  );
}

function testExtra(repo: RepositoryFiles): string | undefined {
  const extras = dig(pyproject(repo), 'project', 'optional-dependencies');
  return ['test', 'tests', 'testing', 'dev'].find((name) => dig(extras, name));
}

function pyproject({ read }: RepositoryFiles): unknown {
  return attempt(() => parseToml(read('pyproject.toml')));
}
