// The review page in Chromium, with 1,000 stories to review and with a diff of 20,000 lines.
import type { Page } from 'playwright-core';
import { launchBrowser, serve } from '../../test/support/page.ts';
import { type Project, stories } from '../../test/support/project.ts';
import { type Figure, inMilliseconds, median } from './figure.ts';
import { inProject } from './measure.ts';
import { landCopies } from './page-stories.ts';

const ROUNDS = 5;
const LINES = 20_000;
const OPENING_MS = 1000;
/** A page that does not answer for longer than this feels stuck. */
const FREEZE_MS = 200;

const LONG_CHANGE = `awk 'BEGIN { for (i = 1; i <= ${LINES}; i++) print "export const f" i " = (list) => list.map((x) => x * " i " + \\"px\\"); // scales" }' > long.js; reply ok Done`;

export async function reviewPage(): Promise<Figure[]> {
  return [...(await manyStories()), ...(await longDiff())];
}

function manyStories() {
  return inProject({ backlog: stories(1000) }, async (project) => {
    await project.run(0, '--story', 'S1');
    await project.tidemill(['down']);
    landCopies(project);
    const rounds = await inRounds(project, async (page, url, startMs) => {
      const list = await timed(async () => {
        await page.goto(url);
        await untilShown(page, 'h2', 'Not yet accepted 1000');
      });
      const story = await timed(async () => {
        await page.evaluate('document.querySelector(".story-link").click()');
        await untilShown(page, '.diff-code', 'S');
      });
      return [list, startMs, story];
    });
    return [
      figure('The review page opens on 1,000 stories, against its limit', rounds[0], OPENING_MS),
      figure('Before that, `tidemill ui` reads them and prints its address', rounds[1]),
      figure('One of those stories opens, against its limit', rounds[2], OPENING_MS),
    ];
  });
}

function longDiff() {
  const settings = { steps: [], proof: { time: '0s' } };
  return inProject(
    { backlog: stories(1), settings, moves: { 'S1 implement 1': LONG_CHANGE } },
    async (project) => {
      await project.run();
      await project.tidemill(['down']);
      const rounds = await inRounds(project, async (page, url) => {
        await page.goto(url);
        await untilShown(page, '.story-link', 'S1');
        await page.evaluate(`globalThis.longest = 50;
        new PerformanceObserver((list) => (longest = Math.max(longest, ...list.getEntries().map((task) => task.duration))))
          .observe({ type: 'longtask' })`);
        const opening = await timed(async () => {
          await page.evaluate('document.querySelector(".story-link").click()');
          await untilShown(page, '.diff-code', 'const f1 ');
        });
        for (let line = 1000; line <= LINES; line += 1000) {
          await page.evaluate(`scrollTo(0, document.body.scrollHeight * ${line / LINES})`);
          await untilShown(page, '.diff-code', `const f${line} `);
        }
        return [opening, await page.evaluate<number>('longest')];
      });
      return [
        figure('A diff of 20,000 lines opens, against its limit', rounds[0], OPENING_MS),
        figure(
          "The page's longest task while that opens and is scrolled through, against its limit",
          rounds[1],
          FREEZE_MS,
        ),
      ];
    },
  );
}

/** Each round has a new `tidemill ui` and a new browser profile. Gives the median of each time. */
async function inRounds(
  project: Project,
  round: (page: Page, url: string, startMs: number) => Promise<number[]>,
) {
  const browser = await launchBrowser();
  const rounds: number[][] = [];
  try {
    while (rounds.length < ROUNDS) {
      const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
      const began = performance.now();
      const { url, stop } = await serve(project);
      rounds.push(await round(page, url, performance.now() - began));
      await Promise.all([page.close(), stop()]);
    }
  } finally {
    await browser.close();
  }
  return rounds[0].map((_, index) => median(rounds.map((times) => times[index])));
}

/** It looks at every frame, where Playwright's own waiting backs off. */
function untilShown(page: Page, selector: string, text: string) {
  const isShown = ([selector, text]) =>
    [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text));
  return page.waitForFunction(isShown, [selector, text]);
}

async function timed(work: () => Promise<void>) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

function figure(work: string, ms: number, limit?: number): Figure {
  const against = limit
    ? { reference: inMilliseconds(limit), ratio: ms / limit, target: 1 }
    : { reference: '' };
  return { work, measured: inMilliseconds(ms), ...against };
}
