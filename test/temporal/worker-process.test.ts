import { execa } from 'execa';
import fs from 'node:fs';
import { runJob } from '../../src/jobs/index.ts';
import { type Project, projectOf } from '../../src/system/home-layout.ts';
import { wasTakenDown } from '../../src/temporal/down-marker.ts';
import { findWorker } from '../../src/temporal/worker-process.ts';
import { alive, bundle, pidIn } from '../jobs/support.ts';
import { until } from '../support/until.ts';
import { removeHomes, TestHome } from './support.ts';

const program = await bundle('test/temporal/fixtures/worker.ts');
const server = { pid: 1, address: 'one.invalid:7233', namespace: 'default', ui: null };
const elsewhere = { ...server, address: 'other.invalid:7233' };

let home: TestHome;
let project: Project;

const ensure = ({ replace = false, on = server, env = {} } = {}) =>
  home.call(['ensureWorker', project, on, { replace, program }], env);
const startByHand = (foreground: boolean) =>
  execa(process.execPath, [program, JSON.stringify({ project, server, foreground })], { reject: false });

async function reportOf(pid: number) {
  const lines = () => fs.readFileSync(`${project.folder}/worker.log`, 'utf8').split('\n');
  return JSON.parse((await until(() => lines().find((line) => line.includes(`"pid":${pid},`))))!);
}

beforeEach(() => {
  home = new TestHome();
  project = projectOf(home.path, `${home.root}/repo`, 'tidemill/main');
});
afterEach(removeHomes);

test("racing callers get one worker, with a caller's environment and outside the checkout", async () => {
  expect(await findWorker(project)).toBeUndefined();
  const workers = await Promise.all([1, 2, 3].map(() => ensure({ env: { CALLER: 'me' } })));
  expect(workers).toEqual(Array(3).fill(await findWorker(project)));
  expect(await reportOf(workers[0].pid)).toMatchObject({
    foreground: false,
    cwd: project.folder,
    caller: 'me',
  });
  expect((await startByHand(false)).exitCode).toBe(0);
});

test.each([{ replace: true }, { on: elsewhere }])(
  'with %j, the old worker has ended first',
  async (options) => {
    const old = await ensure();
    const next = await ensure(options);
    expect([alive(old.pid), alive(next.pid)]).toEqual([false, true]);
  },
);

test('a killed worker is not found, and is replaced', async () => {
  process.kill((await ensure()).pid, 'SIGKILL');
  await until(async () => !(await findWorker(project)));
  expect(alive((await ensure()).pid)).toBe(true);
});

test('a worker that keeps failing at its start is refused, with its log', async () => {
  await ensure({ env: { BROKEN: '1' } });
  await until(async () => !(await findWorker(project)));
  expect((await ensure({ env: { BROKEN: '1' } })).refusal).toMatch(/did not start[^]*a library is missing/);
});

test('a foreground worker takes over, and nothing replaces it', async () => {
  const background = await ensure();
  const { pid } = startByHand(true);
  await until(async () => (await findWorker(project))?.pid === pid);
  expect(alive(background.pid)).toBe(false);
  expect(await ensure({ replace: true })).toEqual({ pid });
  expect((await ensure({ on: elsewhere })).refusal).toMatch(/one\.invalid.*other\.invalid/);
  expect((await startByHand(true)).stderr).toMatch(/already runs/);
});

test('a worker exits when its home is deleted', async () => {
  const { pid } = await ensure();
  await reportOf(pid);
  fs.rmSync(home.path, { recursive: true });
  await until(() => !alive(pid));
});

test('down ends the workers and their jobs', async () => {
  const since = Date.now();
  const { pid } = await ensure();
  const job = {
    folder: `${project.folder}/runs/1`,
    argv: ['sh', '-c', 'echo $$ > busy; exec sleep 300'],
    cwd: home.root,
  };
  const limits = { env: { PATH: process.env.PATH! }, timeoutMs: 120_000, logBytes: 1000, secrets: [] };
  const result = runJob({ ...job, ...limits }, new AbortController().signal);
  const agent = await pidIn(`${home.root}/busy`);
  expect(await wasTakenDown(home.path, since)).toBe(false);
  expect((await home.start(['down'])).stdout).toMatch(/^Ended 1 worker\./);
  expect([pid, agent].filter(alive)).toEqual([]);
  expect((await result).ending).toEqual({ kind: 'lost' });
  expect(await wasTakenDown(home.path, since)).toBe(true);
});

test('down with nothing running makes no home', async () => {
  expect((await home.start(['down'])).stdout).toMatch(/^Nothing is running\.\n/);
  expect(fs.existsSync(home.path)).toBe(false);
});
