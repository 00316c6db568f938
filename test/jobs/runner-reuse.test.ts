import fs from 'node:fs';
import { interruptJobs } from '../../src/jobs/index.ts';
import { readIdentity } from '../../src/jobs/job-files.ts';
import { reserveRunner } from '../../src/jobs/runner-reuse.ts';
import { isAlive } from '../../src/system/process-identity.ts';
import { pollUntil } from '../../src/system/poll.ts';
import type { Job } from '../../src/jobs/job.ts';
import { pidIn } from './support.ts';
import { BUSY, endingOf, go, inRoot, logOf, run, runnerOf, shell, SUCCESS, useJobs } from './test-jobs.ts';

useJobs();

const unconfined = (script: string, more?: Partial<Job>): Job => ({
  ...shell(script, more),
  sandbox: undefined,
});

test('a runner takes the next job, and keeps nothing of the last', async () => {
  const first = unconfined('echo "$NAME"; cat', { input: 'input', secrets: ['password'] });
  first.env.NAME = 'first';
  const second = unconfined('echo "[$NAME] password"; cat');
  await run(first);
  await run(second);
  expect(await runnerOf(second)).toBe(await runnerOf(first));
  expect([await logOf(first), await logOf(second)]).toEqual(['first\ninput', '[] password\n']);
});

(process.platform === 'linux' ? test : test.skip)('a runner does not collect open files', async () => {
  const countAfterJob = async () => {
    const job = unconfined('cat', { input: 'input' });
    await run(job);
    return fs.readdirSync(`/proc/${await runnerOf(job)}/fd`).length;
  };
  expect(await countAfterJob()).toBe(await countAfterJob());
});

test("ending a job that is over spares its runner's next job", async () => {
  const [over, next] = [unconfined('true'), unconfined(BUSY)];
  await run(over);
  const ending = endingOf(next);
  await pidIn(inRoot('busy'));
  expect(reserveRunner(over.folder, (await readIdentity(next.folder, 'claim'))!)).toBe(false);
  await interruptJobs(over.folder);
  go();
  expect(await ending).toEqual(SUCCESS);
});

test('a runner that is about to be signalled takes no other job', async () => {
  const job = unconfined(BUSY);
  const ending = endingOf(job);
  await pidIn(inRoot('busy'));
  const runner = (await readIdentity(job.folder, 'claim'))!;
  expect(reserveRunner(job.folder, runner)).toBe(true);
  go();
  expect(await ending).toEqual(SUCCESS);
  const next = unconfined('true');
  await run(next);
  expect(await runnerOf(next)).not.toBe(runner.pid);
});

test('a runner that was killed while it waited is replaced', async () => {
  const job = unconfined('true');
  await run(job);
  const runner = (await readIdentity(job.folder, 'claim'))!;
  process.kill(runner.pid, 'SIGKILL');
  await pollUntil(() => !isAlive(runner), { everyMs: 5 });
  expect(await endingOf(unconfined('true'))).toEqual(SUCCESS);
});
