// npm run bench -- [NAME…]. docs/performance.md has the method.
import os from 'node:os';
import { history } from './history.ts';
import { commands } from './speed/commands.ts';
import type { Figure } from './speed/figure.ts';
import { flood, growth, scale, setups } from './speed/load.ts';
import { reviewPage } from './speed/page.ts';
import { sandbox } from './speed/sandbox.ts';
import { chains, graph, slowChecks, wide } from './speed/schedules.ts';

const BENCHMARKS = {
  wide,
  chains,
  checks: slowChecks,
  graph,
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
    console.error(`${figure.work}: ${figure.measured}, against ${figure.reference}`);
    figures.push(figure);
  }
}

console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, Node ${process.version}\n`);
console.log('| Work | Tidemill | Against | Ratio | Target | Serial loop |\n' + '| --- '.repeat(6) + '|');
for (const { work, measured, reference, ratio, target, serial } of figures) {
  const verdict = target === undefined ? '' : `${target}${ratio! > target ? ', missed' : ''}`;
  const cells = [work, measured, reference, ratio?.toFixed(2), verdict, await serial];
  console.log(`| ${cells.map((cell) => cell ?? '').join(' | ')} |`);
}
process.exit(figures.some(({ ratio = 0, target = Infinity }) => ratio > target) ? 1 : 0);
