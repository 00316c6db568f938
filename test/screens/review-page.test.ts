// The review page on the morning after a run.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { useProjects } from '../support/home.ts';
import { serve } from '../support/page.ts';
import { markProcesses } from '../support/processes.ts';
import { stories, story } from '../support/project.ts';
import { button, expectAccessible, follow, submit, toast, usePages } from './use-page.ts';

const newProject = useProjects();
const open = usePages();

const MARKUP = '</script><img src=x onerror=alert(1)>';
const ODD_FILE = 'src/<img src=x onerror=alert(2)> "a".txt';
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const SCREENSHOTS = `mkdir -p out && echo ${PIXEL} | base64 -d > out/home.png && echo '<script>alert(3)</script>' > out/report.html`;
const SIGN = `mkdir -p src test
cat > src/sign.js <<'END'
exports.sign = (n) => {
  if (n < 0) return -1;
  return 1;
};
exports.isLarge = (n) => {
  return n > 100;
};
END
cat > test/sign.test.js <<'END'
const assert = require('node:assert');
require('node:test')('signs', () => assert.deepEqual([-1, 0, 1].map(require('../src/sign.js').sign), [-1, 1, 1]));
END
reply ok 'Wrote sign'`;
const probe = (command: string) =>
  `reply ok Met '"criteria":[{"met":true,"evidence":"I tried it","probe":"${command}"}]'`;

const titles = (page) =>
  page.getByRole('region', { name: 'Not yet accepted' }).getByRole('link').allInnerTexts();

test('a person reads the riskiest story first, and sends comments on its lines as one revision', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2').replace('Build S2', MARKUP) + story('S3'),
    files: {
      '.gitignore': 'out\n',
      'test/old.test.js': "require('node:test')('old', () => require('node:assert').ok(1));\n",
    },
    settings: { steps: ['plan', 'qa'], checks: ['node --test', { run: SCREENSHOTS, artefacts: ['out/*'] }] },
    moves: {
      'S1 qa 1': probe('cat src/S1.txt'),
      'S2 implement 1': `mkdir -p src; echo '${MARKUP}' | tee '${ODD_FILE}'; reply ok '${MARKUP}'`,
      'S3 plan 1': `reply ok '1. Add a **sign** function ![plan](https://example.test/a.png) <b>now</b>'`,
      'S3 implement 1': SIGN,
    },
  });
  await project.run();
  const { url } = await serve(project);
  const page = await open(url);
  await page.getByText('No concerns').waitFor();
  expect(await titles(page)).toEqual(['S3 Build S3', `S2 ${MARKUP}`, 'S1 Build S1']);
  expect(await page.getByRole('listitem').first().innerText()).toMatch(
    /untested line[^]*1 criterion only read/,
  );
  await expectAccessible(page);
  await page.keyboard.press('/');
  await page.keyboard.type('untested');
  expect(await titles(page)).toEqual(['S3 Build S3']);
  await page.getByLabel('Filter').fill('');
  await page.getByLabel('Filter').blur();

  for (const key of ['j', 'j', 'k', 'Enter']) await page.keyboard.press(key);
  const file = page.getByRole('region', { name: 'src/sign.js' });
  await file.getByText('No test noticed when line 6 was broken.').waitFor();
  await page.getByRole('listitem').getByText('Add a sign function Image: plan <b>now</b>').waitFor();
  expect(await file.locator('.token.keyword').first().innerText()).toBe('if');
  for (const key of ['n', 'j', 'j', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type('Zero has no sign');
  await expectAccessible(page);
  await page.keyboard.press('Control+Enter');
  await button(file, 'Comment on line 6').click();
  await page.keyboard.type('Test this');
  await page.reload();
  await file.getByText('Test this').waitFor();

  await page.keyboard.press(']');
  await page.getByRole('region', { name: ODD_FILE }).getByText(MARKUP).waitFor();
  await follow(page, 'Log');
  await page.getByRole('log').getByText(MARKUP).first().waitFor();
  await page.keyboard.press(']');
  expect(await page.locator('.probe').innerText()).toMatch(
    /^\$ cat src\/S1.txt\s+S1\s+green with the change, red without it$/,
  );
  expect(await page.getByRole('link', { name: 'Web UI' }).getAttribute('href')).toMatch(/%2Fstory-S1/);
  await follow(page, 'Attempts');
  await page.getByRole('cell', { name: /^qa by/ }).waitFor();
  await expectAccessible(page);
  await follow(page, 'Checks');
  await page.waitForFunction('document.querySelector("img")?.naturalWidth === 1');
  await expectAccessible(page);
  const [artefact] = await Promise.all([
    page.context().waitForEvent('page'),
    follow(page, 'out/report.html'),
  ]);
  await artefact.getByText('<script>alert(3)</script>').waitFor();
  await artefact.close();

  await page.goto(`${url}#/story/S3`);
  await button(page, 'Request changes 2').click();
  await submit(page, 'Send for revision', { 'What should change': 'Nearly there' });
  await button(page, 'Revision 1').and(page.locator('[aria-pressed=true]')).waitFor();
  await page.getByRole('region', { name: 'src/S3.txt' }).waitFor();
  await button(page, 'Request changes').waitFor();
  expect(project.prompt('S3', 'implement', 2)).toMatch(
    /Nearly there\s+src\/sign.js:2 `if \(n < 0\) return -1;`: Zero has no sign\s+src\/sign.js:6 `return n > 100;`: Test this/,
  );
  expect((await project.ended()).unaccepted.find(({ id }) => id === 'S3').revisions).toHaveLength(1);

  // The same page in one file, which needs nothing else.
  const report = path.join(project.notes, 'report.html');
  await project.tidemill(['report', '--html', report]);
  await project.tidemill(['down']);
  const offline = await open(pathToFileURL(report).href);
  await follow(offline, /^S2/);
  await offline.getByRole('region', { name: ODD_FILE }).getByText(MARKUP).waitFor();
  expect(await offline.getByRole('button', { name: /Accept|Request|Revert|Add|Comment/ }).count()).toBe(0);
  await expectAccessible(offline);
  await follow(offline, 'Log');
  await offline.getByRole('log').getByText(MARKUP).first().waitFor();
  await follow(offline, 'Checks');
  await offline.waitForFunction('document.querySelector("img")?.naturalWidth === 1');
  await follow(offline, /^Run/);
  await follow(offline, 'Report');
  await offline.getByText('Review was switched off').waitFor();
  await expectAccessible(offline);
  await follow(offline, 'Statistics');
  await offline.getByText(/3 at the first attempt, 1 revised/).waitFor();
  await expectAccessible(offline);
});

test('a person accepts, opens a pull request and reverts, and a refusal shows its remedy', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }) + story('S3') + story('S4') + story('S5'),
    settings: { steps: [] },
    moves: { 'S5 implement 1': `reply question 'Which name?'` },
  });
  const gh = `#!/bin/sh\necho "$@" > '${project.notes}/gh'\necho https://forge.example/pull/7\n`;
  fs.writeFileSync(path.join(markProcesses(project).bin, 'gh'), gh, { mode: 0o755 });
  const remote = path.join(project.notes, 'remote.git');
  project.git('init', '--quiet', '--bare', remote);
  project.git('remote', 'add', 'origin', remote);
  project.git('push', '--quiet', 'origin', 'main');
  await project.run(1);
  const page = await open((await serve(project)).url);

  await page.getByLabel('Tick S3').check();
  await button(page, 'Open pull request').click();
  await submit(page, 'Open pull request');
  await page.getByRole('link', { name: 'https://forge.example/pull/7' }).waitFor();
  expect(project.note('gh')).toMatch(/^pr create .*Build S3/);
  expect(project.git('-C', remote, 'log', '--all', '--name-only', '--format=').match(/S\d/g)).toEqual(['S3']);

  project.write({ 'src/S1.txt': 'Mine\n' });
  await page.getByRole('link', { name: /^S2/ }).focus();
  for (const key of ['x', 'a']) await page.keyboard.press(key);
  await page.getByText('This also brings S1.').waitFor();
  await submit(page, 'Accept');
  const refusal = await page.getByRole('dialog').getByRole('alert').innerText();
  expect(refusal).toMatch(/src\/S1.txt[^]*move them away, and accept again/);
  fs.rmSync(path.join(project.root, 'src'), { recursive: true });
  await submit(page, 'Accept');
  await toast(page, /Accepted S\d, S\d into main/);
  expect(fs.readdirSync(path.join(project.root, 'src'))).toEqual(['S1.txt', 'S2.txt']);
  expect((await titles(page)).sort()).toEqual(['S3 Build S3', 'S4 Build S4']);

  await follow(page, /^S4/);
  await button(page, 'Revert').click();
  await submit(page, 'Revert', { Reason: 'It broke the export' });
  await page.getByText('reverted', { exact: true }).waitFor();
  await project.ended();
  expect(() => project.landedFile('src/S4.txt')).toThrow();

  // A story that was accepted stays in the person's branch until its revert is accepted too.
  await project.tidemill(['revert', 'S2']);
  await page.keyboard.press('1');
  await button(page, 'Accept the revert').click();
  await submit(page, 'Accept');
  await page.getByRole('region', { name: /^Reverted/ }).waitFor({ state: 'hidden' });
  expect(fs.readdirSync(path.join(project.root, 'src'))).toEqual(['S1.txt']);

  // Each revert was a run of its own, and what the first run parked is still there.
  await button(page.getByRole('region', { name: 'Did not land' }), 'Retry').click();
  await submit(page, 'Retry', { Advice: 'Call it zebra' });
  await page.getByRole('region', { name: 'Not yet accepted' }).getByText('Build S5').waitFor();
  expect(project.prompt('S5', 'implement', 2)).toContain('Call it zebra');
});

test('a requested change that was refused or has failed is not forgotten, and a new one takes the tick away', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: [], checks: ['test ! -e "$NOTES/broken"'] },
    moves: { 'S1 implement 2': `reply question 'Which zebra?'` },
  });
  await project.run();
  const page = await open((await serve(project)).url);
  const unmade = page.getByRole('listitem').filter({ hasText: 'Requested change not made' });
  await page.getByLabel('Tick S1').check();

  project.raise('broken');
  project.write({ other: 'Moves the base\n' });
  project.commit('Other work');
  await project.tidemill(['revise', 'S1', 'Add a zebra'], 2);
  await unmade.getByText('Build S1').waitFor();
  fs.rmSync(path.join(project.notes, 'broken'));
  await project.tidemill(['revise', 'S1', 'Add a small zebra'], 1);
  await project.tidemill(['revert', 'S2']);
  await page.getByText('Build S2').waitFor({ state: 'hidden' });
  await unmade.getByRole('link').click();

  await button(page, 'Request changes').click();
  await submit(page, 'Send for revision');
  await page.getByText('Requested change not made').waitFor({ state: 'hidden' });
  await button(page, /^Revision \d$/)
    .and(page.locator('[aria-pressed=true]'))
    .waitFor();
  expect(project.prompt('S1', 'implement', 3)).toContain('Add a small zebra');
  await page.getByLabel('Tick S1').and(page.locator(':not(:checked)')).waitFor();
});

test('a diff is split or unified, and of a long one only what is near the screen is drawn', async () => {
  const project = newProject({
    backlog: stories(1),
    files: { 'a.js': `const a = 1;\n${'\n'.repeat(9)}// Far below\n` },
    settings: { steps: [], proof: { time: '0s' } },
    moves: {
      'S1 implement 1': `sed s/1/2/ a.js > b; mv b a.js; seq -f 'let n%g;' 5000 > long.js; reply ok Done`,
    },
  });
  await project.run();
  const page = await open((await serve(project)).url);
  await follow(page, /^S1/);
  const rows = page.getByRole('region', { name: 'a.js' }).getByRole('row');
  await rows.nth(1).waitFor();
  await page.keyboard.press('s');
  await rows.getByText('const a = 2;').waitFor();
  expect(await rows.first().innerText()).toMatch(/const a = 1;[^]*const a = 2;/);
  expect(await rows.count()).toBe(4);
  await page.keyboard.press('w');
  await rows.getByText('// Far below').first().waitFor();
  await button(page, 'Comment on removed line 1').click();
  await page.keyboard.type('Keep this');
  await page.keyboard.press('Escape');
  await page.keyboard.press('r');
  await page.getByRole('dialog').getByText('a.js, removed line 1 `const a = 1;`: Keep this').waitFor();
  await page.keyboard.press('Escape');
  await page.keyboard.press('a');
  await page.getByRole('dialog').getByText('You have not sent your 1 comment').waitFor();
  await page.keyboard.press('Escape');

  await page.evaluate('scrollTo(0, document.body.scrollHeight)');
  await page
    .getByRole('row', { name: /let n5000;/ })
    .locator('.token.keyword')
    .waitFor();
  expect(await page.getByRole('row').count()).toBeLessThan(1000);
});
