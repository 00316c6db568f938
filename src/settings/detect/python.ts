import { parse as parseToml } from 'smol-toml';
import type { Commands, Ecosystem } from './ecosystem.ts';
import { attempt, dig, type Survey } from './survey.ts';

const PYTHON_TESTS = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;

export const PYTHON: Ecosystem[] = [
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
];

function python(survey: Survey, setup: string[], interpreter: string, hasPytest: boolean): Commands {
  const folder = ['tests', 'test'].find((name) => survey.has(new RegExp(`^${name}/`))) ?? '.';
  // Django's tests need its settings, which pytest has only through a plug-in that the project sets up.
  const isDjango =
    survey.has('manage.py') &&
    !survey.has(/(^|\/)(conftest\.py|pytest\.ini)$/) &&
    !dig(pyproject(survey), 'tool', 'pytest');
  const runner = isDjango ? 'manage.py test' : hasPytest ? '-m pytest' : `-m unittest discover -s ${folder}`;
  return {
    setup,
    test: survey.has(PYTHON_TESTS) ? `${interpreter} ${runner}` : undefined,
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
