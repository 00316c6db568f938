import type { Browser, Page } from 'playwright-core';
import { attach } from '../support/attached.ts';
import { useProjects } from '../support/home.ts';
import { launchBrowser } from '../support/page.ts';
import { story } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const TITLE = '<img src=x> ![a](b) | **c** $1 & $2';

let browser: Browser;
let page: Page;

beforeAll(async () => {
  browser = await launchBrowser();
  page = await browser.newPage({ viewport: { width: 1400, height: 1600 }, reducedMotion: 'reduce' });
  page.setDefaultTimeout(100_000);
  await page.route(
    ({ hostname }) => hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
});
afterAll(() => browser?.close());

/** The Web UI renders each piece of Markdown in a frame of its own. */
async function currentDetails() {
  await page.getByRole('tab', { name: 'User Metadata' }).click();
  return page.frameLocator('iframe[src*="landed"], iframe[src*="person"]');
}

test('a person finds a run in the Web UI, reads its ask, and answers it there', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }).replace('Build S2', TITLE),
    settings: { steps: [], asks: {} },
    moves: { 'S1 implement 1': 'reply question "Comma or semicolon?"' },
  });
  const run = attach(project);
  const ask = await run.ask('question');
  const [, runPage, list] = await run.says(/^Web UI: ((\S+\/workflows)\/\S+)$/m);

  const query = 'TidemillNeedsPerson = true AND TidemillStory = "S1"';
  const found = page.getByRole('link', { name: /story-S1$/ });
  // The list lags behind the workflows, and does not refresh itself.
  await until('the story to be listed', async () => {
    await page.goto(`${list}?query=${encodeURIComponent(query)}`);
    return found.waitFor({ timeout: 10_000 }).then(
      () => true,
      () => false,
    );
  });
  await found.click();
  await page.getByText('S1 · implement, attempt 1').first().waitFor();
  await (await currentDetails()).getByText('Waits for a person: Comma or semicolon?').waitFor();

  await page.goto(runPage);
  await page.getByText('S1 · Build S1').first().waitFor();
  // The way to a timeline of the stories alone, which the run's details give. On a busy machine an update may be too slow.
  const messages = page.locator('svg').getByText(/^(S1 · implement|report|instruction)$/);
  await messages.first().waitFor({ state: 'attached' });
  await page.getByRole('button', { name: 'Filter' }).click();
  for (const name of [/^Update/, /^Signal/]) await page.getByRole('menuitem', { name }).click();
  await messages.first().waitFor({ state: 'detached' });
  await page.keyboard.press('Escape');
  const details = await currentDetails();
  expect(await details.locator('main').innerText()).toMatch(/^\s*1 ask waits for a person/);
  await details.getByText(`Ask ${ask} from S1: Comma or semicolon?`).waitFor();
  expect(await details.getByRole('row', { name: /^S2/ }).innerText()).toContain(TITLE);
  expect(await details.locator('img').count()).toBe(0);
  const payload = await details
    .getByRole('row', { name: /^answer/ })
    .locator('code')
    .last()
    .innerText();

  await page.getByRole('button', { name: 'More Actions' }).click();
  await page.getByRole('menuitem', { name: 'Send a Signal' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: 'Select a signal' }).click();
  await dialog.getByRole('option', { name: /^answer.*Answers an ask/ }).click();
  await dialog.locator('.cm-content').fill(payload.replace('…', 'A tab'));
  // The first click after typing can be lost, and a repeated answer does no harm.
  const submit = dialog.getByRole('button', { name: 'Submit' });
  await until('the signal to be sent', () =>
    Promise.all([
      page.waitForRequest(/\/signal\/answer/, { timeout: 5000 }),
      submit.click({ timeout: 5000 }),
    ]).then(
      () => true,
      () => project.calls('S1').length > 1,
    ),
  );
  await page.close();

  await run.ends();
  expect(project.prompt('S1', 'implement', 2)).toContain('A tab');
});
