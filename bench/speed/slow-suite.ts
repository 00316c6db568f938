// Stories that each add tested code to a project whose suite is slow: how often does the whole suite run?
import { ids } from '../../test/support/project.ts';
import { compared, type Figure, inSeconds } from './figure.ts';
import { inProject, measureRun } from './measure.ts';
import { backlogOf, chained, independent, type Task } from './workload.ts';

const STORIES = 8;
const SUITE_SECONDS = 15;
const COUNTED = 'SUITE_RUNS=$NOTES/suite-runs';

/** One test takes all of the suite's time, and notes each of its runs. */
const FILES = {
  'package.json': JSON.stringify({ name: 'shop', scripts: { test: 'node --test test/*.test.js' } }),
  'src/price.js': 'exports.price = (net) => net + 2;\n',
  'test/price.test.js': `const assert = require('node:assert');
require('node:test')('price', () => assert.equal(require('../src/price.js').price(3), 5));
`,
  'test/a-slow.test.js': `require('node:test')('slow', async () => {
  require('node:fs').appendFileSync(process.env.SUITE_RUNS, '.');
  await require('node:timers/promises').setTimeout(${SUITE_SECONDS * 1000});
});
`,
};

const ADD_TESTED_CODE = `echo 'exports.triple = (n) => n * 3;' >src/$story.js
echo "const assert = require('node:assert');
require('node:test')('$story', () => assert.equal(require('../src/$story.js').triple(5), 15));" >test/$story.test.js
reply ok "Built $story"`;

interface Case {
  work: string;
  stories: Task[];
  /** The fewest runs of the suite that must follow one another. */
  inARow: number;
  hasForFiles: boolean;
  limits: { ratio: number; runs?: number };
}

export const suiteChain = () =>
  measure({
    work: `A chain of ${STORIES} stories on a ${SUITE_SECONDS} s suite, with \`forFiles\``,
    stories: chained(ids(STORIES)),
    inARow: STORIES,
    hasForFiles: true,
    limits: { ratio: 1.4, runs: 1.15 },
  });

/** A story's own run, and then the merge's. */
export const suiteWide = () =>
  measure({
    work: `${STORIES} independent stories on a ${SUITE_SECONDS} s suite, with \`forFiles\``,
    stories: independent(ids(STORIES)),
    inARow: 2,
    hasForFiles: true,
    limits: { ratio: 2, runs: 1.4 },
  });

export const suiteWhole = () =>
  measure({
    work: `A chain of ${STORIES} stories on a ${SUITE_SECONDS} s suite that can only run whole`,
    stories: chained(ids(STORIES)),
    inARow: STORIES,
    hasForFiles: false,
    limits: { ratio: 1.6 },
  });

function measure({ work, stories, inARow, hasForFiles, limits }: Case): Promise<Figure[]> {
  const check = { run: `${COUNTED} npm test` };
  const settings = hasForFiles
    ? { checks: [{ ...check, forFiles: `${COUNTED} node --test {files}` }] }
    : // Each mutant would cost a whole run, so the default time would go into mutants alone.
      { checks: [check], proof: { time: '10s' } };
  const options = {
    backlog: backlogOf(stories),
    files: FILES,
    settings: { concurrency: STORIES, ...settings },
    moves: { '* implement *': ADD_TESTED_CODE },
  };
  return inProject(options, async (project) => {
    const { seconds } = await measureRun(project);
    const report = JSON.parse((await project.tidemill(['report', '--json'])).stdout);
    if (hasForFiles && report.stories.some(({ untested }) => untested === null))
      throw new Error('The mutants were not tried, so this run did less than it should');
    // The first run proves the base, before any agent is called.
    const runs = (project.note('suite-runs')!.length - 1) / stories.length;
    return [
      { work, ...compared(seconds, inARow * SUITE_SECONDS, inSeconds), target: limits.ratio },
      {
        work: 'Its runs of the suite per story',
        measured: runs.toFixed(2),
        amount: runs,
        target: limits.runs,
      },
    ];
  });
}
