import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageFile } from '../../src/home/package.ts';

// Asks a question until its prompt holds the answer.
const AGENT = `
prompt=$(cat)
case $prompt in
  *semicolon*) echo "using a semicolon"; echo ";" > "$TIDEMILL_STORY.txt"
    echo '{"outcome":"ok","summary":"Done","actions":["Tell the customers"]}' > "$TIDEMILL_REPLY" ;;
  *) echo '{"outcome":"question","summary":"Which separator?"}' > "$TIDEMILL_REPLY" ;;
esac`;
const BACKLOG = '## S1 - Export\n\n## S2 - Import\n\n- Dependencies: S1\n';

let folder, repository, env;

beforeAll(() => {
  folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'tidemill-live-')));
  env = { PATH: process.env.PATH, HOME: process.env.HOME, TIDEMILL_HOME: path.join(folder, 'home') };
});
beforeEach(() => {
  repository = mkdtempSync(path.join(folder, 'repo-'));
  const settings = { agent: { command: ['sh', '-c', AGENT] }, checks: ['true'], steps: [] };
  writeFileSync(path.join(repository, 'tidemill.yaml'), JSON.stringify(settings));
  writeFileSync(path.join(repository, 'BACKLOG.md'), BACKLOG);
  const git = (...args) => execFileSync('git', args, { cwd: repository, env });
  git('init', '-q', '-b', 'main');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  git('add', '.');
  git('-c', 'commit.gpgSign=false', 'commit', '-qm', 'Start');
});
afterAll(async () => {
  await tidemill('down');
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

test('a run is started once, answered with no worker, and read afterwards', async () => {
  const starts = await Promise.all([
    tidemill('run', '--detach', '--json'),
    tidemill('run', '--detach', '--json'),
  ]);
  const [first, second] = starts.map(({ stdout }) => JSON.parse(stdout));
  expect([second.run.epoch, second.services]).toEqual([first.run.epoch, first.services]);

  const { asks, services } = await statusWhere(({ asks }) => asks.length > 0);
  process.kill(services.worker.pid, 'SIGKILL');
  await statusWhere(({ run }) => run.state === 'interrupted');
  expect(await tidemill('answer', asks[0].id, 'A', 'semicolon')).toMatchObject({ code: 0 });
  expect(await tidemill('answer', asks[0].id, 'A comma')).toMatchObject({ code: 2 });
  expect(await tidemill('skip', 'S9')).toMatchObject({ code: 2 });
  expect(await tidemill('skip', 'S2')).toMatchObject({ code: 0 });

  const ended = await tidemill('run', '--concurrency', '2');
  expect(ended).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/1 of 2 stories landed[^]*S2 skipped/),
  });
  expect(ended.stderr).toContain('does not apply: --concurrency');
  expect(await tidemill('retry', 'S2', 'Use a semicolon')).toMatchObject({ code: 0 });

  const owed = (await statusWhere(() => true)).asks;
  expect(owed).toMatchObject([{ kind: 'action' }, { kind: 'action' }]);
  expect(await tidemill('approve', owed[0].id)).toMatchObject({ code: 0 });
  expect((await statusWhere(() => true)).asks).toEqual([owed[1]]);

  expect((await tidemill('show', 'S1')).stdout).toMatch(/S1\.txt[^]*\+;/);
  expect((await tidemill('logs', 'S1', '-f')).stdout).toContain('using a semicolon');
  expect(JSON.parse((await tidemill('report', '--list', '--json')).stdout).runs).toHaveLength(2);
  expect((await tidemill('report', '--run', first.run.epoch)).stdout).toContain('A semicolon');
});

test('an attached run starts a dead server again, gives way to a restart, and leaves after down', async () => {
  const attached = tidemill('run');
  const before = await statusWhere(({ asks }) => asks.length > 0);
  process.kill(before.services.server.pid, 'SIGKILL');
  await until(() => attached.said().includes('Starting it'));
  expect(await tidemill('sweep')).toMatchObject({ code: 2 });

  const restarted = tidemill('run', '--restart');
  expect(await attached).toMatchObject({ code: 3 });
  await statusWhere(({ run, asks }) => run.epoch !== before.run.epoch && asks.length > 0);
  await tidemill('down');
  expect(await restarted).toMatchObject({ code: 3, stderr: expect.stringContaining('tidemill down') });
});

function tidemill(...args) {
  const child = spawn(process.execPath, [packageFile('dist', 'tidemill.js'), '-C', repository, ...args], {
    env,
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  const ended = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
  return Object.assign(ended, { said: () => output.stderr });
}

function statusWhere(matches) {
  return until(async () => {
    const status = JSON.parse((await tidemill('status', '--json')).stdout);
    return status.run && matches(status) && status;
  });
}

async function until(probe) {
  for (;;) {
    const value = await probe();
    if (value) return value;
    await sleep(100);
  }
}
