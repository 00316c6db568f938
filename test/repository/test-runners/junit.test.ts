import { parseJunit } from '../../../src/repository/test-runners/junit.ts';
import { lineOf, NONE, projectWith } from './project.ts';

const REPORT = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="outer"><testsuite name="inner" file="a.rb">
  <testcase name="caf&#233; &amp; thé"><system-out><![CDATA[<testcase name="quoted"/>]]> \u001b[0m & </system-out></testcase>
  </testsuite>
  <testcase classname="a.B" name="one(int)[1]"><flakyFailure><stackTrace>x</stackTrace></flakyFailure></testcase>
  <testcase classname="a.B" name="two()"><failure/><rerunFailure/></testcase>
  <testcase classname="a.B" name="three"><error message="no"/></testcase>
  <testcase classname="a.B" name="four"><skipped type="todo"/><failure/></testcase>
  <testcase classname="a.B" name="five" status="notrun"/>
</testsuite></testsuites>`;
const RESULTS = [
  'passed a.rb <inner> café & thé',
  'passed <a.B> one > (int)[1]',
  'failed <a.B> two',
  'failed <a.B> three',
  'skipped <a.B> four',
  'skipped <a.B> five',
];

const writing = (file: string, attributes = '') =>
  `mkdir -p "$(dirname ${file})"; echo '<testsuite><testcase classname="C" name="one" ${attributes}/></testsuite>' > ${file}`;

test.each([
  ['UTF-8', Buffer.from(REPORT)],
  ['UTF-8 with a BOM', Buffer.from(`\uFEFF${REPORT}`)],
  ['Latin-1', Buffer.from(REPORT.replace('UTF-8', 'ISO-8859-1'), 'latin1')],
  ['UTF-16', Buffer.from(`\uFEFF${REPORT}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${REPORT}`, 'utf16le').swap16()],
])('a report in %s is read', (_, bytes) => {
  expect(parseJunit(bytes).map(lineOf)).toEqual(RESULTS);
});

test('a report that is cut short gives only the tests that are whole', () => {
  const cut = REPORT.slice(0, REPORT.indexOf('<failure/>'));
  expect(parseJunit(Buffer.from(cut)).map(lineOf)).toEqual(RESULTS.slice(0, 2));
});

test('only the reports that the check itself wrote count', async () => {
  const project = await projectWith({ 'out/tracked.xml': REPORT, 'pkg/a.rb': '' }, writing('out/setup.xml'));
  const results = ['**/out/*.xml'];
  const checks = [
    { run: writing('pkg/out/first.xml', 'file="./a.rb"'), results },
    { run: 'true', results },
  ];
  const [, second] = await project.worktrees.check(project.request(checks, { commit: project.commit }));
  expect(second.tests).toEqual(NONE);
  expect(await project.check(checks[0])).toMatchObject({ cached: true, list: ['passed pkg/a.rb <C> one'] });
});

test("Maven's and Gradle's reports need no setting, in any module", async () => {
  const project = await projectWith({ 'pom.xml': '', 'a/b/pom.xml': '', 'app/build.gradle.kts': '' });
  const folders = ['target/surefire-reports', 'a/b/target/failsafe-reports', 'app/build/test-results/test'];
  const run = folders.map((folder) => writing(`${folder}/TEST-C.xml`)).join('; ');
  expect((await project.check(run)).list).toEqual(Array(3).fill('passed <C> one'));
  expect((await project.check('mkdir target')).tests).toBeUndefined();
});
