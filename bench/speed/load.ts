// Work with an agent that takes no time: what does Tidemill itself cost, and how does that grow?
import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { ids, stories } from '../../test/support/project.ts';
import { type Figure, inMegabytes, inSeconds } from './figure.ts';
import { inProject, measureRun } from './measure.ts';
import { serialSeconds } from './serial.ts';
import { DEFAULT_STEPS, projectFor } from './workload.ts';

export async function growth(): Promise<Figure[]> {
  const [small, large] = [await perStory(24), await perStory(240)];
  return [
    timeOf(large, small),
    { work: 'Agent calls per story, likewise', ...both(large, small, ({ calls }) => calls.toFixed(2)) },
    { work: 'History events per story, likewise', ...both(large, small, ({ events }) => events.toFixed(0)) },
  ];
}

export async function scale(): Promise<Figure[]> {
  const [small, large] = [await perStory(100), await perStory(1000)];
  const memory = both(large, small, (run) => inMegabytes(run.memory));
  return [
    timeOf(large, small),
    {
      work: "The worker's peak memory, likewise",
      ...memory,
      ratio: large.memory / small.memory,
      target: 1.5,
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

async function perStory(size: number) {
  const tasks = ids(size).map((id) => ({ id, needs: [], seconds: {} }));
  const workload = { stories: tasks, steps: DEFAULT_STEPS, slots: 8, check: 'true' };
  const run = await inProject(projectFor(workload), measureRun);
  const serial = (await serialSeconds(workload)) / size;
  return {
    ...run,
    size,
    serial,
    seconds: run.seconds / size,
    calls: run.calls / size,
    events: run.events / size,
  };
}

function timeOf(large: PerStory, small: PerStory): Figure {
  return {
    work: `Overhead per story, ${large.size.toLocaleString('en')} stories against ${small.size}`,
    ...both(large, small, ({ seconds }) => inSeconds(seconds)),
    ratio: large.seconds / small.seconds,
    target: 1.25,
    serial: Promise.resolve(inSeconds(large.serial)),
  };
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
