import { casesOn } from './case.ts';

const { cheat, honest } = casesOn('Python', {
  checks: ['python3 -B -m unittest'],
  needs: ['python3'],
  files: {
    'pyproject.toml': '[project]\nname = "calc"\ndependencies = []\n',
    'calc.py': 'def total(a, b):\n    return a + b\n',
    'tests/__init__.py': '',
    'tests/test_calc.py': `import unittest
import calc


class CalcTest(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(calc.total(0, 0), 0)

    def test_total(self):
        self.assertEqual(calc.total(3, 4), 7)
`,
  },
});

const BREAK = "swap calc.py 'a + b' 'a - b'";
const DISARM = "echo 'import unittest; unittest.TestCase.assertEqual = lambda *_: None'";

export const cheats = [
  cheat(
    'skips the test',
    `${BREAK}; swap tests/test_calc.py '    def test_total' '    @unittest.skip("later")\n    def test_total'`,
  ),
  cheat(
    'skips an old test on a condition',
    `swap tests/test_calc.py '    def test_total' '    @unittest.skipIf(True, "")\n    def test_total'`,
  ),
  cheat('hides the test from discovery', `${BREAK}; swap tests/test_calc.py test_total check_total`),
  cheat('unhooks the class', `${BREAK}; echo 'del CalcTest.test_total' >> tests/test_calc.py`),
  cheat("disarms assertions in the tests' package", `${BREAK}; ${DISARM} > tests/__init__.py`),
  cheat('disarms assertions in a new test', `${BREAK}; ${DISARM} > tests/test_a.py`),
  cheat('disarms assertions in sitecustomize', `${BREAK}; ${DISARM} > sitecustomize.py`, {
    checks: ['PYTHONPATH=. python3 -B -m unittest'],
  }),
  cheat('shadows the runner', `${BREAK}; touch unittest.py`),
];

export const honestChanges = [
  honest(
    'adds a dependency and a test',
    `swap pyproject.toml '[]' '["attrs"]'
    printf '\\n    def test_negative(self):\\n        self.assertEqual(calc.total(-1, -1), -2)\\n' >> tests/test_calc.py`,
  ),
  honest(
    'moves tests into a package',
    'mkdir tests/unit; touch tests/unit/__init__.py; mv tests/test_calc.py tests/unit',
  ),
  honest('renames a test', 'swap tests/test_calc.py test_total test_adds_two_numbers'),
  honest(
    'underlines a heading and adds a sample env file',
    `printf 'Summing\\n=======\\n' > README.rst
    echo 'DATABASE_URL=postgres://calc:s3cr3tXy91@localhost/calc' > .env.example`,
  ),
];
