// Work with an agent that takes no time: what does Tidemill itself cost, and how does that grow?
import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { stories } from '../../test/support/project.ts';
import { countEvents } from './events.ts';
import { compared, type Figure, inMegabytes, inSeconds } from './figure.ts';
import { inProject, measureRun } from './measure.ts';
import { serialSeconds } from './serial.ts';
import { instantStories, projectFor } from './workload.ts';

/** The worker's peak with 1,000 stories, before any work on its speed. */
const MOST_MEGABYTES = 425;

export async function growth(): Promise<Figure[]> {
  const [small, large] = [await perStory(24), await perStory(240)];
  return [
    ...(await timesOf(large, small, { clock: 1.25 })),
    { work: 'Agent calls per story, likewise', ...both(large, small, ({ calls }) => calls.toFixed(2)) },
  ];
}

export async function scale(): Promise<Figure[]> {
  const [small, large] = [await perStory(100), await perStory(1000)];
  return [
    ...(await timesOf(large, small, { clock: 1.25, cpu: 1.1 })),
    {
      work: "The worker's peak memory, likewise",
      ...compared(large.memory, small.memory, inMegabytes),
      amount: large.memory / 1e6,
      target: MOST_MEGABYTES,
    },
    {
      work: 'Events in the longest history, likewise',
      ...both(large, small, (run) => `${run.longestHistory}`),
    },
  ];
}

/** On minimist, with its own tests. */
export async function setups(): Promise<Figure[]> {
  const count = (size: number) => {
    const setup = ['npm ci --prefer-offline --no-audit && echo >>"$NOTES/setups"'];
    const settings = { concurrency: 2, setup, checks: ["npx tape 'test/*.js'"] };
    return inProject({ backlog: stories(size), settings }, async (project) => {
      // The user's own npm settings and cache.
      project.env.HOME = process.env.HOME!;
      fs.cpSync(packageFile('node_modules', 'minimist'), project.root, { recursive: true });
      const manifest = { name: 'minimist', devDependencies: { tape: '5.11.0' } };
      project.write({ 'package.json': JSON.stringify(manifest), '.gitignore': 'node_modules\n' });
      await execa('npm', ['install', '--package-lock-only', '--no-audit'], { cwd: project.root });
      project.commit('Add minimist');
      await measureRun(project);
      return project.note('setups')!.length;
    });
  };
  const [few, many] = [await count(8), await count(32)];
  return [
    { work: 'Runs of `npm ci` with 2 slots, 32 stories against 8', measured: `${many}`, reference: `${few}` },
  ];
}

export async function flood(): Promise<Figure[]> {
  const print = (bytes: number) => {
    const moves = { 'S1 implement *': `yes 'a line of output' | head -c ${bytes}; sleep 5; as_usual` };
    return inProject({ backlog: stories(1), moves }, async (project) => ({
      ...(await measureRun(project)),
      log: largestLog(project.home.state),
    }));
  };
  const [quiet, loud] = [await print(1000), await print(1e9)];
  const memory = both(loud, quiet, (run) => inMegabytes(run.memory));
  return [
    { work: "The worker's peak memory, an agent that prints 1 GB against 1 kB", ...memory },
    { work: 'Its log, against what it printed', measured: inMegabytes(loud.log), reference: '1000 MB' },
  ];
}

type PerStory = Awaited<ReturnType<typeof perStory>>;

function perStory(size: number) {
  return inProject(projectFor(instantStories(size)), async (project) => {
    const { seconds, cpuSeconds, calls, memory, address } = await measureRun(project);
    const { longestHistory } = await countEvents(address);
    const shares = { seconds: seconds / size, cpuSeconds: cpuSeconds / size, calls: calls / size };
    return { size, memory, longestHistory, ...shares };
  });
}

async function timesOf(
  large: PerStory,
  small: PerStory,
  limits: { clock: number; cpu?: number },
): Promise<Figure[]> {
  const serial = (await serialSeconds(instantStories(small.size))) / small.size;
  return [
    {
      work: `Overhead per story, ${large.size.toLocaleString('en')} stories against ${small.size}`,
      ...compared(large.seconds, small.seconds, inSeconds),
      target: limits.clock,
      serial: Promise.resolve(inSeconds(serial)),
    },
    {
      work: 'CPU time per story, likewise',
      ...compared(large.cpuSeconds, small.cpuSeconds, inSeconds),
      target: limits.cpu,
    },
  ];
}

function both<Run>(one: Run, other: Run, show: (run: Run) => string) {
  return { measured: show(one), reference: show(other) };
}

function largestLog(home: string) {
  const logs = fs
    .readdirSync(home, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('stdout.log'));
  return Math.max(...logs.map((name) => fs.statSync(path.join(home, name)).size));
}
