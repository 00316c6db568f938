import { filesRunBy } from '../../src/gates/test-changes/files-run-by-commands.ts';
import { roleOf } from '../../src/gates/test-changes/file-roles.ts';
import { configRestorerFor } from '../../src/gates/test-changes/restore-check-config.ts';
import { readSuite } from '../../src/gates/source/read-tests.ts';

test.each([
  [
    'test',
    ['pkg/a_test.go', 'src/a.spec.tsx', 'src/test/java/ATest.java', 'spec/a_spec.rb', 'App.Tests/Sums.cs'],
  ],
  ['support', ['pkg/testdata/in.txt', 'src/__snapshots__/a.test.js.snap', 'tests/data.csv']],
  [
    'harness',
    ['a/conftest.py', 'jest.config.ts', 'src/__mocks__/fs.js', '.mocharc.yml', '.rspec', 'phpunit.xml.dist'],
  ],
  [undefined, ['src/latest.js', 'src/Contest.java', 'specs/001/plan.md', 'tests/requirements.txt', 'go.mod']],
])('the role %s', (role, paths) => {
  expect(paths.map(roleOf)).toEqual(paths.map(() => role));
});

test.each([
  ['a.test.ts', "it.only('one', () => {});\n// it('two')\nconst r = /['`]/;", 'it.only'],
  ['a.test.ts', "it.skip.each([f(1)])('one', () => {});", 'it.skip'],
  [
    'test_a.py',
    '@pytest.mark.xfail\ndef test_one(): pass\n"""\ndef test_two(): pass\n"""',
    '@pytest.mark.xfail',
  ],
  [
    'a_test.go',
    '//go:build never\nfunc TestOne(t *testing.T) {}\nfunc TestMain(m *testing.M) {}',
    '//go:build never',
  ],
  ['ATest.java', '@Disabled @Test\nvoid one() {}\n/* @Test void two() {} */', '@Disabled'],
  ['ATests.cs', '[Fact(Skip = "later")]\npublic void One() {}', 'Skip ='],
  ['a_spec.rb', "xit 'one' do\nend\n# it 'two' do", 'xit'],
  ['ATest.php', 'function testOne() { $this->markTestSkipped(); }', 'markTestSkipped'],
  ['a.bats', '@test "one" {\n  skip\n}', 'skip'],
])('%s has one test and a skip: %j', (path, text, marker) => {
  expect(readSuite(path, text)).toMatchObject({
    tests: [{ name: expect.stringMatching(/one$/i) }],
    skips: [{ marker }],
  });
});

test.each([
  [
    'pyproject.toml',
    '[project]\ndependencies = []',
    '[project]\ndependencies = ["KEEP"]\n[tool.pytest.ini_options]\naddopts = "DROP"',
  ],
  ['setup.cfg', '[options]\n', '[tool:pytest]\naddopts = DROP\n[options]\ninstall_requires = KEEP\n'],
  ['package.json', '{"jest":{"BACK":1}}', '{"scripts":{"start":"KEEP","posttest":"DROP"},"jest":{"DROP":1}}'],
  ['composer.json', '', '{"require":{"KEEP":"1"},"scripts":{"test":"DROP"}}'],
  [
    'tsconfig.json',
    '{"compilerOptions":{}}',
    '{"compilerOptions":{"lib":["KEEP"]}, // why\n"exclude":["DROP"]}',
  ],
  ['.npmrc', '', '@KEEP:registry=x\nnode-options=DROP\n'],
  ['vite.config.ts', 'f({ test: { BACK: {} } });', 'f({ plugins: [KEEP], test: { exclude: [DROP] } });'],
  [
    'pom.xml',
    '<plugins><plugin>surefire BACK</plugin></plugins>',
    '<skipTests>DROP</skipTests><plugins><plugin>KEEP</plugin></plugins>',
  ],
  ['build.gradle', 'test { BACK() }', 'dependencies { testImplementation KEEP }\ntest { filter { DROP } }'],
  ['A.csproj', '<Project/>', '<PackageReference Include="KEEP" /><Compile Remove="DROP" />'],
  ['Makefile', 'app: a.o\ntest: app\n\tBACK\n', 'SHELL = DROP\napp: a.o KEEP.o\ntest: app\n\tDROP\n'],
  ['.gitignore', '', 'KEEP\nDROP.py\n'],
])('in %s, only what steers the checks goes back', (path, base, story) => {
  const context = {
    path,
    baseFiles: new Set(['src/DROP.py']),
    runsTask: (name: string) => name.endsWith('test'),
  };
  const mixed = configRestorerFor(path)?.(story, base, context);
  expect(mixed).toContain('KEEP');
  expect(mixed).not.toContain('DROP');
  expect(mixed?.includes('BACK')).toBe(base.includes('BACK'));
});

test.each([
  ['CI=1 timeout 60 ./run.sh 2>&1 | tee log', ['run.sh', 'inner.sh']],
  ['cd web && npm run all', ['web/tool.js', 'web/scripts/util.js']],
  ['make', ['inner.sh']],
  ['grep -q x calc.js && node --check calc.js', []],
  ['node calc.js 1 2 | grep 3', []],
])('`%s` runs the scripts %j', async (command, expected) => {
  const files: Record<string, string> = {
    'calc.js': '',
    'inner.sh': '',
    'run.sh': 'sh "$(dirname "$0")/inner.sh"\nnode calc.js 1 2\n',
    Makefile: 'all: unit\nunit:\n\t@sh inner.sh\nother:\n\t./run.sh\n',
    'web/package.json': '{ "scripts": { "all": "run-s unit:*", "preunit:a": "node tool.js" } }',
    'web/tool.js': "require('./scripts/util'); require('../calc.js');",
    'web/scripts/util.js': '',
  };
  const read = async (path: string) => Buffer.from(files[path] ?? '');
  const { scripts } = await filesRunBy([command], { paths: new Set(Object.keys(files)), read });
  expect([...scripts]).toEqual(expected);
});
