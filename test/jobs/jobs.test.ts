import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageFile } from '../../src/home/package.ts';
import { ownIdentity } from '../../src/jobs/identity.ts';
import { endJobs, interruptJobs, readLog, runJob } from '../../src/jobs/index.ts';
import type { Job } from '../../src/jobs/job.ts';
import { hasRecord, readIdentity, recordFile } from '../../src/jobs/records.ts';
import { alive, bundle, pidIn, scratchFolder, until } from './support.ts';

const SUCCESS = { kind: 'exited', code: 0 };
const AWAIT_GO = 'until [ -e go ]; do sleep 0.02; done';
const BUSY = `echo $$ > busy; ${AWAIT_GO}`;
const IN_NEW_SESSION = `'${process.execPath}' -e 'const child = child_process.spawn("sleep", ["300"], { detached: true, stdio: "inherit" }); child.unref(); console.log(child.pid)' > escaped`;
const STRAYS = `(trap '' TERM; exec sleep 300) & echo $! > deaf; env -i /bin/sleep 300 & echo $! > unmarked; ${IN_NEW_SESSION}`;

let root: string;
let watcher: string;
let jobs = 0;

const inRoot = (...names: string[]) => path.join(root, ...names);
const read = (file: string) => fs.readFileSync(path.resolve(root, file), 'utf8');
const go = () => fs.writeFileSync(inRoot('go'), '');
const run = (job: Job) => runJob(job, new AbortController().signal);
const endingOf = async (job: Job) => (await run(job)).ending;
const logOf = (job: Job, name: 'stdout' | 'stderr' = 'stdout') =>
  readLog(job.folder, name, { maxBytes: 1e6 });
const runnerOf = async (job: Job) => (await readIdentity(job.folder, 'claim'))!.pid;
const strays = () => Promise.all(['deaf', 'unmarked', 'escaped'].map((name) => pidIn(inRoot(name))));
const watchElsewhere = (job: Job) => spawn(process.execPath, [watcher, JSON.stringify(job)]);

const shell = (script: string, more: Partial<Job> = {}): Job => ({
  folder: inRoot('jobs', String(++jobs)),
  argv: ['sh', '-c', script],
  cwd: root,
  env: { PATH: process.env.PATH! },
  timeoutMs: 120_000,
  logBytes: 100_000,
  secrets: [],
  ...more,
});

beforeAll(async () => {
  watcher = await bundle('test/jobs/fixtures/watcher.ts');
});
beforeEach(() => {
  root = scratchFolder();
});
afterEach(async () => {
  await endJobs(root);
  fs.rmSync(root, { recursive: true });
});

describe('a result', () => {
  test('has the exit code, with input, environment and both logs', async () => {
    const job = shell('cat /dev/stdin; echo "$NAME" > /dev/stderr; exit 3', { input: 'é\n' });
    job.env.NAME = 'value';
    expect(await endingOf(job)).toEqual({ kind: 'exited', code: 3 });
    expect([await logOf(job), await logOf(job, 'stderr')]).toEqual(['é\n', 'value\n']);
  });

  test('names the signal, also when the command signals its whole group', async () => {
    expect(await endingOf(shell('kill 0'))).toEqual({ kind: 'signalled', signal: 'SIGTERM' });
  });

  test('does not depend on the command reading its input', async () => {
    expect(await endingOf(shell('true', { input: 'x'.repeat(2e6) }))).toEqual(SUCCESS);
  });

  test.each([
    [{ argv: ['no-such-program'] }, /no-such-program/],
    [{ cwd: '/no/such/folder' }, /folder .* does not exist/],
    [{ argv: ['sh', 'a\0b'] }, /null bytes/],
  ])('says why %j cannot start', async (more, message) => {
    expect(await endingOf(shell('', more))).toEqual({
      kind: 'cannot-start',
      message: expect.stringMatching(message),
    });
  });

  test("is not affected by the job's NODE_OPTIONS", async () => {
    const job = shell('echo "$NODE_OPTIONS"');
    job.env.NODE_OPTIONS = '--require=missing';
    expect(await endingOf(job)).toEqual(SUCCESS);
    expect(await logOf(job)).toBe('--require=missing\n');
  });
});

describe('exactly once', () => {
  test('racing and later callers share one run', async () => {
    const job = shell('echo ran >> runs');
    const results = await Promise.all([run(job), run(job), run(job)]);
    expect(results).toEqual(Array(3).fill(await run(job)));
    expect(read('runs')).toBe('ran\n');
  });

  test('whenever the watcher is killed', async () => {
    for (const delay of [0, 2, 5, 10, 20, 40, 70, 110]) {
      const job = shell(`echo ran >> runs-${delay}; sleep 0.05`);
      const first = watchElsewhere(job);
      await once(first.stderr, 'data');
      await sleep(delay);
      first.kill('SIGKILL');
      expect(await endingOf(job)).toEqual(SUCCESS);
      expect(read(`runs-${delay}`)).toBe('ran\n');
    }
  });

  test('an abort stops only the watching', async () => {
    const job = shell(BUSY);
    const controller = new AbortController();
    const watching = runJob(job, controller.signal);
    await pidIn(inRoot('busy'));
    controller.abort(new Error('enough'));
    await expect(watching).rejects.toThrow('enough');
    go();
    expect(await endingOf(job)).toEqual(SUCCESS);
  });

  test('a runner that dies before its claim is replaced', async () => {
    const module = inRoot('dies-once.mjs');
    fs.writeFileSync(
      module,
      `import fs from 'node:fs';
       if (!fs.existsSync('died')) { fs.writeFileSync('died', ''); process.kill(process.pid, 'SIGKILL'); }
       export async function attend() {}`,
    );
    expect(await endingOf(shell('echo ran >> runs', { attendant: { module, input: null } }))).toEqual(
      SUCCESS,
    );
    expect(read('runs')).toBe('ran\n');
  });

  test.each([
    ['a pid that now belongs to another process', () => JSON.stringify({ ...ownIdentity(), started: 1 })],
    ['another boot', () => JSON.stringify({ ...ownIdentity(), boot: 'earlier' })],
    ['nothing, after a power cut', () => ''],
  ])('a claim that names %s is lost, and is not run again', async (_, claim) => {
    const job = shell('echo ran > runs');
    fs.mkdirSync(job.folder, { recursive: true });
    fs.writeFileSync(recordFile(job.folder, 'claim'), claim());
    expect(await endingOf(job)).toEqual({ kind: 'lost' });
    expect(fs.existsSync(inRoot('runs'))).toBe(false);
  });
});

describe('no process outlives its job', () => {
  test('after success, while a namesake lives', async () => {
    const job = shell(`${BUSY}; ${STRAYS}`);
    const ending = endingOf(job);
    await pidIn(inRoot('busy'));
    const namesake = spawn('sleep', ['300']);
    go();
    expect(await ending).toEqual(SUCCESS);
    const namesakeLives = alive(namesake.pid!);
    namesake.kill();
    expect((await strays()).filter(alive)).toEqual([]);
    expect(namesakeLives).toBe(true);
  });

  test('after its runner alone is killed', async () => {
    const job = shell(`${STRAYS}; echo $$ > busy; exec env -i /bin/sleep 300`);
    const ending = endingOf(job);
    const command = await pidIn(inRoot('busy'));
    await until(() => hasRecord(job.folder, 'command'));
    process.kill(await runnerOf(job), 'SIGKILL');
    expect(await ending).toEqual({ kind: 'lost' });
    expect([command, ...(await strays())].filter(alive)).toEqual([]);
  });

  test('after its folder is deleted, which stays deleted', async () => {
    const job = shell(BUSY);
    const ending = endingOf(job);
    const command = await pidIn(inRoot('busy'));
    await until(() => hasRecord(job.folder, 'command'));
    fs.rmSync(inRoot('jobs'), { recursive: true });
    expect(await ending).toEqual({ kind: 'lost' });
    expect([alive(command), fs.existsSync(inRoot('jobs'))]).toEqual([false, false]);
  });

  test('when it has run a Tidemill that started jobs of its own', async () => {
    const inner = shell('echo $$ > busy; exec sleep 300');
    const script = '"$0" "$1" "$2" & until [ -s busy ]; do sleep 0.02; done; kill -9 $!';
    await run(shell('', { argv: ['sh', '-c', script, process.execPath, watcher, JSON.stringify(inner)] }));
    expect([await pidIn(inRoot('busy')), await runnerOf(inner)].filter(alive)).toEqual([]);
  });

  test.each(['alive', 'killed'])('kept children run on until the end, with the runner %s', async (runner) => {
    const job = shell(`(${AWAIT_GO}; echo later; exec sleep 300) & echo $! > kept`, { keepsChildren: true });
    expect(await endingOf(job)).toEqual(SUCCESS);
    go();
    await until(async () => (await logOf(job)) === 'later\n');
    if (runner === 'killed') process.kill(await runnerOf(job), 'SIGKILL');
    const kept = await pidIn(inRoot('kept'));
    expect(alive(kept)).toBe(true);
    await interruptJobs(root);
    expect([kept, await runnerOf(job)].filter(alive)).toEqual([]);
    expect(await endingOf(job)).toEqual(SUCCESS);
  });
});

describe('the time limit', () => {
  test('holds with no watcher', async () => {
    const job = shell(BUSY, { timeoutMs: 1000 });
    const first = watchElsewhere(job);
    await until(() => hasRecord(job.folder, 'command'));
    first.kill('SIGKILL');
    await until(() => hasRecord(job.folder, 'exit'));
    expect(alive((await readIdentity(job.folder, 'command'))!.pid)).toBe(false);
    expect(await endingOf(job)).toEqual({ kind: 'timeout' });
  });

  test('ends a command that prints for ever', async () => {
    expect(await endingOf(shell('yes', { timeoutMs: 200 }))).toEqual({ kind: 'timeout' });
  });

  test('does not count a suspension', async () => {
    const job = shell('kill -STOP $PPID; sleep 3.2; kill -CONT $PPID; sleep 0.1', { timeoutMs: 3000 });
    expect(await endingOf(job)).toEqual(SUCCESS);
  });
});

describe('ending jobs', () => {
  test('endJobs ends those below the folder, lets none start, and spares the others', async () => {
    const [inside, outside] = [shell(BUSY), shell(AWAIT_GO, { folder: inRoot('jobs-too') })];
    const endings = Promise.all([endingOf(inside), endingOf(outside)]);
    const command = await pidIn(inRoot('busy'));
    await endJobs(inRoot('jobs'));
    expect(alive(command)).toBe(false);
    go();
    expect(await endings).toEqual([{ kind: 'ended' }, SUCCESS]);
    expect(await endingOf(shell('true'))).toEqual({ kind: 'ended' });
  });

  test('endJobs wins at any moment of a start', async () => {
    for (const delay of [0, 1, 3, 10, 25, 40, 55, 70, 100]) {
      const job = shell('exec sleep 300');
      const ending = endingOf(job);
      await sleep(delay);
      await endJobs(job.folder);
      const command = await readIdentity(job.folder, 'command');
      expect(command !== undefined && alive(command.pid)).toBe(false);
      expect(await ending).toEqual({ kind: 'ended' });
    }
  });

  test('interruptJobs also stops a runner that is still starting', async () => {
    const module = inRoot('slow.mjs');
    fs.writeFileSync(module, 'await new Promise((resolve) => setTimeout(resolve, 300_000));');
    const job = shell('true', { attendant: { module, input: null } });
    const ending = endingOf(job);
    await until(() => hasRecord(job.folder, 'launch'));
    await interruptJobs(root);
    expect(await ending).toEqual({ kind: 'lost' });
  });

  test('interruptJobs is like a reboot, also for a stopped runner', async () => {
    const job = shell(BUSY);
    const ending = endingOf(job);
    const command = await pidIn(inRoot('busy'));
    process.kill(await runnerOf(job), 'SIGSTOP');
    await interruptJobs(root);
    expect(alive(command)).toBe(false);
    expect(await ending).toEqual({ kind: 'lost' });
    expect(await endingOf(shell('true'))).toEqual(SUCCESS);
  });
});

describe('logs', () => {
  test('merged output keeps its order', async () => {
    const job = shell('for n in 1 2 3; do echo out $n; echo err $n >&2; done', { mergeOutput: true });
    await run(job);
    expect(await logOf(job)).toBe('out 1\nerr 1\nout 2\nerr 2\nout 3\nerr 3\n');
  });

  test('no secret, variable or input reaches the disk', async () => {
    const job = shell(`printf 'key hunter'; ${AWAIT_GO}; echo '2222 hunt'`, {
      secrets: ['hunter2222'],
      input: 'prompt',
    });
    job.env.PRIVATE = 'unprinted';
    const result = run(job);
    await until(async () => (await logOf(job)) === 'key ');
    go();
    await result;
    expect(await logOf(job)).toBe('key [secret] hunt\n');
    const written = fs.readdirSync(job.folder).map((name) => read(path.join(job.folder, name)));
    expect(written.join()).not.toMatch(/hunter|unprinted|prompt/);
  });

  test('a gigabyte of output leaves its beginning and its end, and a small runner', async () => {
    const script = `echo first; head -c 1000000000 /dev/zero; echo last; ${BUSY}`;
    const job = shell(script, { secrets: ['hunter2222'] });
    const result = run(job);
    await pidIn(inRoot('busy'));
    const kilobytes = execFileSync('ps', ['-o', 'rss=', '-p', String(await runnerOf(job))]);
    go();
    await result;
    expect(Number(kilobytes)).toBeLessThan(250_000);
    const log = await logOf(job);
    expect(log.length).toBeLessThanOrEqual(job.logBytes);
    expect(log.replaceAll('\0', '')).toMatch(/^first\n\n\[\d+ bytes left out]\nlast\n$/);
  });

  test('a job whose log cannot be opened is unrecorded, and does not run', async () => {
    const job = shell('echo ran > runs');
    fs.mkdirSync(path.join(job.folder, 'stdout.log'), { recursive: true });
    expect(await endingOf(job)).toEqual({ kind: 'unrecorded', message: expect.stringContaining('EISDIR') });
    expect(fs.existsSync(inRoot('runs'))).toBe(false);
  });

  (fs.existsSync('/dev/full') ? test : test.skip)('a full disk makes a success unrecorded', async () => {
    const job = shell('echo fine');
    fs.mkdirSync(job.folder, { recursive: true });
    fs.symlinkSync('/dev/full', path.join(job.folder, 'stdout.log'));
    expect(await endingOf(job)).toEqual({ kind: 'unrecorded', message: expect.stringContaining('ENOSPC') });
  });

  test('a folder that cannot be made is unrecorded', async () => {
    go();
    expect(await endingOf(shell('true', { folder: inRoot('go', 'job') }))).toMatchObject({
      kind: 'unrecorded',
    });
  });

  test('the end of a log starts at a whole character', async () => {
    const job = shell('printf aéb');
    await run(job);
    expect(await readLog(job.folder, 'stdout', { maxBytes: 2 })).toBe('b');
  });
});

describe('an attendant', () => {
  const attended = (script: string, input: string) =>
    shell(script, {
      secrets: ['hunter2222'],
      logBytes: 1000,
      attendant: { module: packageFile('test/jobs/fixtures/attendant.js'), input },
    });

  test('hears everything unmasked, and finishes before the result', async () => {
    const job = attended('read line; echo "$line"; yes | head -n 200000', 'hunter2222');
    expect(await endingOf(job)).toEqual(SUCCESS);
    const heard = JSON.parse(read(path.join(job.folder, 'heard.json')));
    expect(heard).toEqual({ first: 'hunter2222', masked: '[secret]', count: 200_001 });
  });

  test('can end the command', async () => {
    expect(await endingOf(attended('cat', 'bye'))).toEqual({ kind: 'ended' });
  });

  test('does not hold up the command by leaving', async () => {
    expect(await endingOf(attended('head -c 3000000 /dev/zero', 'leave'))).toEqual(SUCCESS);
  });

  test('leaves the job unrecorded by failing', async () => {
    expect(await endingOf(attended('cat', 'throw'))).toEqual({ kind: 'unrecorded', message: 'no room' });
  });
});
