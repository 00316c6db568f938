// npm run bench -- [NAME…]. docs/performance.md has the method.
import os from 'node:os';
import { history } from './history.ts';
import { counts, overhead } from './speed/against-release.ts';
import { commands } from './speed/commands.ts';
import { type Figure, isMissed } from './speed/figure.ts';
import { largeRepository } from './speed/large-repository.ts';
import { flood, growth, scale, setups } from './speed/load.ts';
import { overlap } from './speed/overlap.ts';
import { reviewPage } from './speed/page.ts';
import { sandbox } from './speed/sandbox.ts';
import { chains, graph, slowChecks, wide } from './speed/schedules.ts';
import { suiteChain, suiteWhole, suiteWide } from './speed/slow-suite.ts';

const BENCHMARKS = {
  wide,
  chains,
  checks: slowChecks,
  graph,
  'suite-chain': suiteChain,
  'suite-wide': suiteWide,
  'suite-whole': suiteWhole,
  large: largeRepository,
  overlap,
  overhead,
  counts,
  growth,
  scale,
  commands,
  setups,
  flood,
  sandbox,
  page: reviewPage,
};

if (process.argv[2] === 'history') process.exit(await history(process.argv.slice(3)));

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.filter((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown.length > 0) {
  console.error(
    `There is no ${unknown.join(', ')}. Choose from ${Object.keys(BENCHMARKS).join(', ')}, or history DIR.`,
  );
  process.exit(2);
}

const figures: Figure[] = [];
for (const name of names) {
  for (const figure of await BENCHMARKS[name as keyof typeof BENCHMARKS]()) {
    console.error(
      `${figure.work}: ${[figure.measured, figure.reference].filter(Boolean).join(', against ')}`,
    );
    figures.push(figure);
  }
}

console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, Node ${process.version}\n`);
console.log('| Work | Tidemill | Against | Ratio | Limit | Serial loop |\n' + '| --- '.repeat(6) + '|');
for (const figure of figures) {
  const { work, measured, reference, ratio, amount, target, serial } = figure;
  const limit = amount === undefined ? `${target}x` : measured.replace(/[\d.]+/, `${target}`);
  const verdict = target === undefined ? '' : `${limit}${isMissed(figure) ? ', missed' : ''}`;
  const cells = [work, measured, reference, ratio?.toFixed(2), verdict, await serial];
  console.log(`| ${cells.map((cell) => cell ?? '').join(' | ')} |`);
}
process.exit(figures.some(isMissed) ? 1 : 0);
