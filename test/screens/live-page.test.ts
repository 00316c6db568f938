// The review page during a run.
import { useProjects } from '../support/home.ts';
import { serve } from '../support/page.ts';
import { serverOf, signal, workerOf } from '../support/processes.ts';
import { story } from '../support/project.ts';
import { until } from '../support/until.ts';
import { button, expectAccessible, follow, submit, toast, usePages } from './use-page.ts';

const newProject = useProjects();
const open = usePages();
const column = (page, name: string) => page.getByRole('region', { name, exact: true });

test('a page that was opened before any run shows the asks, and settles each in its own way', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2') + story('S3') + story('S4', { Approve: 'merge' }),
    settings: { steps: [], asks: {}, budget: { calls: 6 } },
    moves: {
      'S1 implement 1': `reply question 'Comma or semicolon?' '"options":["Comma","Semicolon"],"recommended":"Comma"'`,
      'S2 implement 1': `reply question 'Which name?'`,
      'S3 implement 1': `reply question 'Shall I go on?'`,
    },
  });
  const page = await open((await serve(project)).url);
  await page.getByText('No run yet').waitFor();
  await expectAccessible(page);

  await project.detach();
  const ask = (text: string) => page.getByRole('article').filter({ hasText: text });
  await page.getByRole('heading', { name: 'Waiting for you 4' }).waitFor();
  expect(await page.title()).toMatch(/^\(4\)/);
  await page.getByText('waiting for you', { exact: true }).waitFor();
  await expectAccessible(page);

  await button(ask('Comma or'), 'Semicolon').click();
  await toast(page, /Answered .* about S1/);
  await ask('Which name?').getByLabel('Your answer').fill('Call it zebra');
  await page.keyboard.press('Control+Enter');
  await toast(page, /Answered .* about S2/);
  await button(ask('Shall I'), 'Reject').click();
  await expectAccessible(page);
  await submit(page, 'Reject', { Reason: 'Not today' });

  await button(column(page, 'Did not land'), 'Retry').click();
  await submit(page, 'Retry', { Advice: 'Use the walrus' });
  await toast(page, 'S3 has fresh attempts.');

  await button(ask('budget'), /^Approve/).click();
  await submit(page, 'Approve');

  // The work that is to be approved can be read first.
  await ask('Build S4').getByRole('link').click();
  await page.getByRole('region', { name: 'src/S4.txt' }).waitFor();
  await button(page, 'Approve: merge this commit').click();

  await project.ended();
  expect(project.landed().sort()).toEqual(['S1', 'S2', 'S3', 'S4']);
  expect(project.prompt('S1', 'implement', 2)).toContain('Semicolon');
  expect(project.prompt('S2', 'implement', 2)).toContain('Call it zebra');
  expect(project.prompt('S3', 'implement', 2)).toContain('Use the walrus');
  await page.keyboard.press('1');
  await page.getByRole('heading', { name: 'Not yet accepted 4' }).waitFor();
});

test('a person watches a run, and guides, skips, pauses, adds, resumes and stops', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }) + story('S3', { Dependencies: 'S2' }),
    settings: { steps: [], asks: {}, budget: { calls: 40 } },
    moves: {
      'S1 implement 1': 'echo Reading the parser; wait_for more; echo Writing the lexer; wait_for never',
      'S1 implement 2': 'raise guided; wait_for never',
    },
  });
  const { stderr } = await project.tidemill(['run', '--detach']);
  expect(stderr).toContain('`tidemill ui`');
  const page = await open((await serve(project)).url);
  await page.getByText('Nothing needs you').waitFor();
  await page.keyboard.press('2');
  await column(page, 'At work').getByText('Reading the parser').waitFor();
  await column(page, 'Waiting').getByText('after S1').first().waitFor();
  await page.getByText('of 40').waitFor();
  await expectAccessible(page);

  await follow(page, 'Dependencies');
  const graph = page.getByRole('group', { name: 'Dependencies' });
  await graph.getByRole('link', { name: /S3/ }).waitFor();
  expect(await graph.locator('> div > svg path').count()).toBe(2);
  await expectAccessible(page);
  await follow(page, 'Timeline');
  await page.getByRole('img', { name: /^implement by .* not finished/ }).waitFor();
  await expectAccessible(page);

  await follow(page, 'S1');
  await follow(page, 'Log');
  await page.getByRole('log').getByText('Reading the parser').waitFor();
  project.raise('more');
  await page.getByRole('log').getByText('Writing the lexer').waitFor();
  await expectAccessible(page);
  await button(page, 'Guide').click();
  await submit(page, 'Send advice', { Advice: 'Mind the walrus', Interrupt: true });
  await project.flag('guided');
  expect(project.prompt('S1', 'implement', 2)).toContain('Mind the walrus');

  await follow(page, /^Run/);
  await follow(page, /Build S2/);
  await button(page, 'Skip').click();
  await submit(page, 'Skip');
  await toast(page, /S2 is skipped.* That blocks S3/);

  await follow(page, /^Run/);
  await button(page, 'Pause').click();
  await button(page, 'Resume').waitFor();
  await page.keyboard.press('c');
  await submit(page, 'Add story', {
    Title: 'Export as CSV',
    'Acceptance criteria': 'Has a header\nQuotes',
    Depends: 'S9',
  });
  await page.getByRole('dialog').getByRole('alert').getByText(/S9/).first().waitFor();
  await expectAccessible(page);
  await submit(page, 'Add story', { Depends: '' });
  await column(page, 'Waiting').getByText('Export as CSV').waitFor();
  await button(page, 'Resume').click();
  await column(page, 'Landed').getByText('Export as CSV').waitFor();
  expect(project.prompt('S4', 'implement')).toMatch(/Has a header[^]*Quotes/);

  await button(page, 'Stop').click();
  await button(page.getByRole('dialog'), 'Cancel').click();
  expect((await project.status()).run.state).toBe('running');
  await button(page, 'Stop').click();
  await submit(page, 'Stop the run', { 'End the running steps': true });
  await page.getByText('stopped', { exact: true }).waitFor();
  expect((await project.status()).run).toMatchObject({ state: 'stopped', exitCode: 3 });
});

test('the page says what is gone, starts nothing unasked, and recovers', async () => {
  const project = newProject({
    backlog: story('S1'),
    settings: { steps: [], asks: {} },
    moves: { 'S1 implement 1': `reply question 'Which name?'` },
  });
  await project.detach();
  const { url, stop } = await serve(project);
  const page = await open(url);
  const alert = page.getByRole('alert');
  await page.getByText('Which name?').waitFor();

  signal(await workerOf(project));
  await alert.getByText('The worker is gone').waitFor();
  await expectAccessible(page);
  await project.detach();
  await alert.waitFor({ state: 'hidden' });

  await project.tidemill(['down']);
  await alert.getByText('The Temporal server is gone').waitFor();
  await follow(page, /Build S1/);
  await page.getByText('S1 is built').first().waitFor();
  await page.waitForResponse(/overview$/);
  expect(await serverOf(project.home)).toBeUndefined();
  await button(alert, 'Start it again').click();
  await alert.waitFor({ state: 'hidden' });

  await page.route(/overview$/, (route) => route.abort());
  await alert.getByText('does not answer').waitFor();
  await page.unroute(/overview$/);
  await alert.waitFor({ state: 'hidden' });

  await page.getByLabel('Your answer').fill('Zebra');
  await button(page, 'Answer').click();
  await until('the landing', () => project.landed().length === 1);
  expect((await stop()).exitCode).toBe(0);
  await alert.getByText('does not answer').first().waitFor();
});
