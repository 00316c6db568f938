import axe from 'axe-core';
import type { Browser, Page } from 'playwright-core';
import { launchBrowser } from '../support/page.ts';

/** Gives a test file a way to open an address. A test fails if its page throws, runs foreign script or asks another host. */
export function usePages() {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => void (browser = await launchBrowser()));
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());
  return async (url: string) => {
    const context = await browser.newContext({
      viewport: { width: 1400, height: 900 },
      reducedMotion: 'reduce',
    });
    context.setDefaultTimeout(120_000);
    context.on('weberror', (error) => faults.push(String(error.error())));
    context.on('dialog', (dialog) => (faults.push(`A script ran: ${dialog.message()}`), dialog.dismiss()));
    context.on(
      'request',
      (request) => request.url().startsWith(url) || faults.push(`Asked for ${request.url()}`),
    );
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

/** In light and in dark, and at a phone's width, where nothing may stick out. */
export async function expectAccessible(page: Page) {
  const size = page.viewportSize()!;
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ['dark', 390],
    ['light', size.width],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ ...size, width });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ['violations'] }));
    expect(
      violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      ),
    ).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
  }
}

export const button = (within: Pick<Page, 'getByRole'>, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });

export const follow = (page: Page, name: string | RegExp) => page.getByRole('link', { name }).first().click();

/** Fills in the open form by the labels of its fields, and sends it. */
export async function submit(page: Page, name: string, fields: Record<string, string | true> = {}) {
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields))
    await (value === true ? dialog.getByLabel(label).check() : dialog.getByLabel(label).fill(value));
  await button(dialog, name).click();
}

export const toast = (page: Page, text: string | RegExp) =>
  page.getByRole('status').getByText(text).waitFor();
