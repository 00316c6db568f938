// What can befall only a confined job. The tests beside this one run the rest with the sandbox on too.
import fs from 'node:fs';
import { wasKilled } from '../../src/jobs/classify-ending.ts';
import { endJobs, runJob } from '../../src/jobs/index.ts';
import { hasRecord, readIdentity } from '../../src/jobs/job-files.ts';
import type { Job } from '../../src/jobs/job.ts';
import { privateFolder } from '../../src/jobs/sandbox/layout.ts';
import { testConfined } from '../support/both-ways.ts';
import { FAIL, standInBwrap } from '../support/broken-bwrap.ts';
import { hostPid } from '../support/processes.ts';
import { until } from '../support/until.ts';
import { alive, pidIn } from './support.ts';
import {
  BUSY,
  endingOf,
  go,
  inRoot,
  markOf,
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
} from './test-jobs.ts';

useJobs();

const hasRun = () => fs.existsSync(inRoot('runs'));

function withStandIn(more: Partial<Job> = {}) {
  const job = shell('echo ran >> runs', more);
  const bwrap = standInBwrap(root);
  Object.assign(job.sandbox!.tools, { bwrap: bwrap.program });
  return { job, bwrap };
}

describe('while the sandbox opens', () => {
  // The runner gets the signal that `endJobs` would send it.
  for (const [how, then] of [
    ['opens all the same', 'true'],
    ['hangs', 'exec sleep 300'],
  ])
    testConfined(`a job that is ended does not start, if its sandbox ${how}`, async () => {
      const { job, bwrap } = withStandIn();
      bwrap.breakAt('loopback', `trap '' TERM; echo $$ > '${inRoot('held')}'; kill $PPID; ${then}`);
      expect([await endingOf(job), alive(await pidIn(inRoot('held')))]).toEqual([{ kind: 'lost' }, false]);
      expect([hasRun(), hasRecord(job.folder, 'command')]).toEqual([false, false]);
    });

  for (const stage of ['loopback', 'command'] as const)
    testConfined(`a runner that is killed at the ${stage} leaves nothing`, async () => {
      const { job, bwrap } = withStandIn();
      bwrap.breakAt(stage, `echo $$ > '${inRoot('held')}'; exec sleep 300`);
      const ending = endingOf(job);
      const held = await pidIn(inRoot('held'));
      process.kill(await runnerOf(job), 'SIGKILL');
      expect([await ending, alive(held)]).toEqual([{ kind: 'lost' }, false]);
      expect(fs.existsSync(privateFolder(job.folder))).toBe(false);
    });
});

describe('a sandbox that is killed', () => {
  async function killWhileBusy(victim: (job: Job) => Promise<number>, signal: NodeJS.Signals) {
    const job = shell(`${STRAYS}; ${BUSY}`);
    const ending = endingOf(job);
    const pids = [await pidOf(job, 'busy'), ...(await strays(job)), await firstOf(job)];
    expect(pids.filter(alive)).toEqual(pids);
    process.kill(await victim(job), signal);
    await ending;
    expect([pids.filter(alive), fs.existsSync(privateFolder(job.folder))]).toEqual([[], false]);
    return ending;
  }
  const outerOf = async (job: Job) => (await until(() => readIdentity(job.folder, 'command'))).pid;
  const firstOf = async (job: Job) => hostPid(await markOf(job), 1);

  // SIGUSR2 stands for a crash, and leaves no core file.
  for (const signal of ['SIGKILL', 'SIGUSR2'] as const)
    testConfined(`from outside, by ${signal}, leaves no process and no verdict`, async () => {
      expect(await killWhileBusy(outerOf, signal)).toEqual({ kind: 'lost' });
    });

  testConfined('in its first process leaves no process, and counts as a kill', async () => {
    expect(wasKilled(await killWhileBusy(firstOf, 'SIGKILL'))).toBe(true);
  });
});

describe('a sandbox that does not start', () => {
  for (const stage of ['loopback', 'command'] as const)
    for (const [what, keepsChildren] of [
      ['a check', false],
      ['set-up', true],
    ] as const)
      testConfined(`at the ${stage} is no result, and ${what} runs once it is mended`, async () => {
        const { job, bwrap } = withStandIn({ keepsChildren });
        bwrap.breakAt(stage, FAIL);
        await expect(run(job)).rejects.toThrow('The sandbox did not start: bwrap: out of order');
        expect([hasRun(), fs.existsSync(privateFolder(job.folder))]).toEqual([false, false]);
        bwrap.mend();
        expect([await endingOf(job), read('runs')]).toEqual([SUCCESS, 'ran\n']);
      });

  testConfined('because bubblewrap crashes is no result', async () => {
    const { job, bwrap } = withStandIn();
    bwrap.breakAt('command', 'kill -USR2 $$');
    await expect(run(job)).rejects.toThrow('The sandbox did not start: It was killed by SIGUSR2.');
  });

  testConfined('because bubblewrap is killed does not wait for the child that it leaves', async () => {
    const { job, bwrap } = withStandIn();
    bwrap.breakAt('loopback', `sleep 3600 & echo $! > '${inRoot('held')}'; kill -KILL $$`);
    await expect(run(job)).rejects.toThrow('The sandbox did not start');
    expect(alive(await pidIn(inRoot('held')))).toBe(false);
  });

  testConfined('because bubblewrap is gone leaves nothing', async () => {
    const { job, bwrap } = withStandIn();
    fs.rmSync(bwrap.program);
    await expect(run(job)).rejects.toThrow(/The sandbox did not start: .*ENOENT/);
    expect([hasRun(), fs.existsSync(privateFolder(job.folder))]).toEqual([false, false]);
  });

  testConfined('does not bring back a job that was ended meanwhile', async () => {
    const { job, bwrap } = withStandIn();
    bwrap.breakAt('command', `until [ -e '${inRoot('go')}' ]; do sleep 0.02; done; ${FAIL}`);
    const watching = new AbortController();
    const left = runJob(job, watching.signal).catch(() => undefined);
    await until(() => hasRecord(job.folder, 'command'));
    watching.abort();
    await left;
    go();
    await until(() => hasRecord(job.folder, 'exit'));
    await endJobs(job.folder);
    bwrap.mend();
    expect([await endingOf(job), hasRun()]).toEqual([{ kind: 'ended' }, false]);
  });
});
