import { need } from '../../support/needs.ts';
import { NONE, projectWith } from './project.ts';

const SUITE = `import pytest

@pytest.fixture
def leaky():
    yield
    raise Exception("no")

class TestSum:
    @pytest.mark.parametrize("a,b", [(1, 2), ("x::y", "[")])
    def test_adds(self, a, b): pass

def test_breaks(): assert False
def test_leaks(leaky): pass
@pytest.mark.skip
def test_waits(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.mark.xfail
def test_mended(): pass
`;
const RESULTS = [
  'failed pkg/test_a.py test_breaks',
  'failed pkg/test_a.py test_leaks',
  'passed pkg/test_a.py TestSum > test_adds > [1-2]',
  'passed pkg/test_a.py TestSum > test_adds > [x::y-[]',
  'skipped pkg/test_a.py test_known',
  'skipped pkg/test_a.py test_mended',
  'skipped pkg/test_a.py test_waits',
];

beforeAll(() => void need('pytest'));

test.each([
  'pytest',
  'cd pkg && PYTHONPATH=. pytest -p no:junitxml',
  'pytest -q --junitxml=out.xml; grep -c "<testcase" out.xml',
])('`%s` gives each test, and prints what it would anyway', async (run) => {
  const project = await projectWith({ 'pkg/test_a.py': SUITE });
  expect((await project.checkUndisturbed(run)).list).toEqual(RESULTS);
});

test("`python3 -m pytest` gives them too, and still loads the project's sitecustomize", async () => {
  const project = await projectWith({ 'pkg/test_a.py': SUITE, 'lib/sitecustomize.py': 'print("own")' });
  const { list, output } = await project.check('PYTHONPATH=lib python3 -m pytest -q');
  expect([list, output.split('\n')[0]]).toEqual([RESULTS, 'own']);
});

test('a broken file is one failure, and a nested run adds nothing', async () => {
  const project = await projectWith({
    'test_broken.py': '(',
    'fixture.py': 'def test_fixture(): pass',
    'test_nested.py': `import pytest, subprocess
def test_spawns():
    assert b"1 passed" in subprocess.check_output(["pytest", "fixture.py"])
    assert pytest.main(["fixture.py"]) == 0
`,
  });
  expect((await project.check('pytest --continue-on-collection-errors')).list).toEqual([
    'failed test_broken.py test_broken.py',
    'passed test_nested.py test_spawns',
  ]);
});

test('a run of no tests differs from no run', async () => {
  const project = await projectWith({
    'test_a.py': 'import os\ndef test_exits(): os._exit(0)',
    'early/conftest.py': 'import os\nos._exit(0)',
  });
  for (const run of ['pytest test_a.py -k nope || true', 'pytest test_a.py', 'pytest early'])
    expect(await project.check(run)).toMatchObject({ verdict: 'green', tests: NONE });
  expect((await project.check('pytest --version && python3 -c "import pytest"')).tests).toBeUndefined();
});
