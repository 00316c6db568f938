import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { endJobs, interruptJobs } from '../../src/jobs/index.ts';
import { hasRecord, readIdentity } from '../../src/jobs/job-files.ts';
import { testBothWays, testConfined } from '../support/both-ways.ts';
import { until } from '../support/until.ts';
import { alive, pidIn } from './support.ts';
import {
  AWAIT_GO,
  BUSY,
  endingOf,
  go,
  inRoot,
  logOf,
  pidOf,
  read,
  root,
  run,
  runnerOf,
  shell,
  STRAYS,
  strays,
  SUCCESS,
  useJobs,
  watchElsewhere,
  watcher,
} from './test-jobs.ts';

useJobs();

describe('no process outlives its job', () => {
  testBothWays('after success, while a namesake lives', async () => {
    const job = shell(`${STRAYS}; ${BUSY}`);
    const ending = endingOf(job);
    const left = await strays(job);
    expect(left.filter(alive)).toHaveLength(3);
    const namesake = spawn('sleep', ['300']);
    go();
    expect(await ending).toEqual(SUCCESS);
    const namesakeLives = alive(namesake.pid!);
    namesake.kill();
    expect(left.filter(alive)).toEqual([]);
    expect(namesakeLives).toBe(true);
  });

  testConfined(
    'not even a daemon that leaves its parent and its session and clears its environment',
    async () => {
      const job = shell(`(setsid env -i /bin/sh -c 'echo $$ > daemon; exec /bin/sleep 300' &); ${BUSY}`);
      const ending = endingOf(job);
      const daemon = await pidOf(job, 'daemon');
      expect(alive(daemon)).toBe(true);
      go();
      expect([await ending, alive(daemon)]).toEqual([SUCCESS, false]);
    },
  );

  testBothWays('after its runner alone is killed', async () => {
    const job = shell(`${STRAYS}; echo $$ > busy; exec env -i /bin/sleep 300`);
    const ending = endingOf(job);
    const pids = [await pidOf(job, 'busy'), ...(await strays(job))];
    await until(() => hasRecord(job.folder, 'command'));
    process.kill(await runnerOf(job), 'SIGKILL');
    expect(await ending).toEqual({ kind: 'lost' });
    expect(pids.filter(alive)).toEqual([]);
  });

  testBothWays('after its folder is deleted, which stays deleted', async () => {
    const job = shell(BUSY);
    const ending = endingOf(job);
    const command = await pidOf(job, 'busy');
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

  for (const runner of ['alive', 'killed'])
    testBothWays(`kept children run on until the end, with the runner ${runner}`, async () => {
      const job = shell(`(${AWAIT_GO}; echo later; exec sleep 300) & echo $! > kept`, {
        keepsChildren: true,
      });
      expect(await endingOf(job)).toEqual(SUCCESS);
      go();
      await until(async () => (await logOf(job)) === 'later\n');
      if (runner === 'killed') process.kill(await runnerOf(job), 'SIGKILL');
      const kept = await pidOf(job, 'kept');
      expect(alive(kept)).toBe(true);
      await interruptJobs(root);
      expect([kept, await runnerOf(job)].filter(alive)).toEqual([]);
      expect(await endingOf(job)).toEqual(SUCCESS);
    });
});

describe('the time limit', () => {
  testBothWays('holds with no watcher', async () => {
    const job = shell(BUSY, { timeoutMs: 1000 });
    const first = watchElsewhere(job);
    await until(() => hasRecord(job.folder, 'command'));
    first.kill('SIGKILL');
    await until(() => hasRecord(job.folder, 'exit'));
    expect(alive((await readIdentity(job.folder, 'command'))!.pid)).toBe(false);
    expect(await endingOf(job)).toEqual({ kind: 'timeout' });
  });

  testBothWays('ends a command that prints for ever', async () => {
    expect(await endingOf(shell('yes', { timeoutMs: 200 }))).toEqual({ kind: 'timeout' });
  });

  test('does not count a suspension', async () => {
    const job = shell('kill -STOP $PPID; sleep 3.2; kill -CONT $PPID; sleep 0.1', { timeoutMs: 3000 });
    expect(await endingOf(job)).toEqual(SUCCESS);
  });
});

describe('ending jobs', () => {
  testBothWays('SIGTERM comes first, and SIGKILL only after the grace', async () => {
    // It saves its work, and then stays.
    const job = shell(`trap 'echo saved > saved' TERM; echo $$ > busy; while :; do sleep 0.02; done`);
    const ending = endingOf(job);
    const command = await pidOf(job, 'busy');
    await endJobs(job.folder);
    expect([await ending, read('saved'), alive(command)]).toEqual([{ kind: 'ended' }, 'saved\n', false]);
  });

  testBothWays('endJobs ends those below the folder, lets none start, and spares the others', async () => {
    const [inside, outside] = [shell(BUSY), shell(AWAIT_GO, { folder: inRoot('jobs-too') })];
    const endings = Promise.all([endingOf(inside), endingOf(outside)]);
    const command = await pidOf(inside, 'busy');
    await endJobs(inRoot('jobs'));
    expect(alive(command)).toBe(false);
    go();
    expect(await endings).toEqual([{ kind: 'ended' }, SUCCESS]);
    expect(await endingOf(shell('true'))).toEqual({ kind: 'ended' });
  });

  testBothWays('endJobs wins at any moment of a start', async () => {
    for (const delay of [0, 1, 3, 10, 25, 40, 55, 70, 100, 130, 160]) {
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

  testBothWays('interruptJobs is like a reboot, also for a stopped runner', async () => {
    const job = shell(BUSY);
    const ending = endingOf(job);
    const command = await pidOf(job, 'busy');
    process.kill(await runnerOf(job), 'SIGSTOP');
    await interruptJobs(root);
    expect(alive(command)).toBe(false);
    expect(await ending).toEqual({ kind: 'lost' });
    expect(await endingOf(shell('true'))).toEqual(SUCCESS);
  });
});
