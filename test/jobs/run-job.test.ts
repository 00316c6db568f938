import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { neverStarted } from '../../src/jobs/classify-ending.ts';
import { runJob } from '../../src/jobs/index.ts';
import { recordFile } from '../../src/jobs/job-files.ts';
import { ownIdentity } from '../../src/system/process-identity.ts';
import { isSandboxOn, testBothWays } from '../support/both-ways.ts';
import { pidIn } from './support.ts';
import {
  BUSY,
  endingOf,
  go,
  inRoot,
  logOf,
  read,
  run,
  shell,
  SUCCESS,
  useJobs,
  watchElsewhere,
} from './test-jobs.ts';

useJobs();

describe('a result', () => {
  testBothWays('has the exit code, with input, environment and both logs', async () => {
    const job = shell('cat /dev/stdin > /dev/stdout; echo "$NAME" > /dev/stderr; exit 3', { input: 'é\n' });
    job.env.NAME = 'value';
    expect(await endingOf(job)).toEqual({ kind: 'exited', code: 3 });
    expect([await logOf(job), await logOf(job, 'stderr')]).toEqual(['é\n', 'value\n']);
  });

  testBothWays('names the signal, also when the command signals its whole group', async () => {
    // bubblewrap tells of a signal as a shell does.
    const ending = isSandboxOn ? { kind: 'exited', code: 143 } : { kind: 'signalled', signal: 'SIGTERM' };
    expect(await endingOf(shell('kill 0'))).toEqual(ending);
  });

  testBothWays('tells a missing program from one that failed', async () => {
    expect(neverStarted(await endingOf(shell('', { argv: ['no-such-program'] })))).toBe(true);
  });

  testBothWays('does not depend on the command reading its input', async () => {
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

  testBothWays("is not affected by the job's NODE_OPTIONS", async () => {
    const job = shell('echo "$NODE_OPTIONS"');
    job.env.NODE_OPTIONS = '--require=missing';
    expect(await endingOf(job)).toEqual(SUCCESS);
    expect(await logOf(job)).toBe('--require=missing\n');
  });
});

describe('exactly once', () => {
  testBothWays('racing and later callers share one run', async () => {
    const job = shell('echo ran >> runs');
    const results = await Promise.all([run(job), run(job), run(job)]);
    expect(results).toEqual(Array(3).fill(await run(job)));
    expect(read('runs')).toBe('ran\n');
  });

  testBothWays('whenever the watcher is killed', async () => {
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

  testBothWays('an abort stops only the watching', async () => {
    const job = shell(BUSY);
    const controller = new AbortController();
    const watching = runJob(job, controller.signal);
    await pidIn(inRoot('busy'));
    controller.abort(new Error('enough'));
    await expect(watching).rejects.toThrow('enough');
    go();
    expect(await endingOf(job)).toEqual(SUCCESS);
  });

  testBothWays('a runner that dies before its claim is replaced', async () => {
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
