import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { readLog } from '../../src/jobs/index.ts';
import { packageFile } from '../../src/system/package-files.ts';
import { need } from '../support/needs.ts';
import { until } from '../support/until.ts';
import { pidIn } from './support.ts';
import {
  AWAIT_GO,
  BUSY,
  endingOf,
  go,
  inRoot,
  logOf,
  read,
  run,
  runnerOf,
  shell,
  SUCCESS,
  useJobs,
} from './test-jobs.ts';

useJobs();

describe('logs', () => {
  test('merged output keeps its order', async () => {
    const job = shell('for n in 1 2 3; do echo out $n; echo err $n >&2; done', { mergeOutput: true });
    await run(job);
    expect(await logOf(job)).toBe('out 1\nerr 1\nout 2\nerr 2\nout 3\nerr 3\n');
  });

  test('a write that is larger than a pipe arrives whole, also through /dev/stderr', async () => {
    const write = `"${process.execPath}" -e "fs.writeFileSync(1, 'x'.repeat(200000))"`;
    const job = shell(`${write} >/dev/stderr; ${write} >/dev/stdout`, { mergeOutput: true, logBytes: 1e6 });
    expect(await endingOf(job)).toEqual(SUCCESS);
    expect(await logOf(job)).toHaveLength(400_000);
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
    const ps = need('ps');
    const script = `echo first; head -c 1000000000 /dev/zero; echo last; ${BUSY}`;
    const job = shell(script, { secrets: ['hunter2222'] });
    const result = run(job);
    await pidIn(inRoot('busy'));
    const kilobytes = execFileSync(ps, ['-o', 'rss=', '-p', String(await runnerOf(job))]);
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

describe('a conversation handler', () => {
  const attended = (script: string, input: string) =>
    shell(script, {
      secrets: ['hunter2222'],
      logBytes: 1000,
      attendant: { module: packageFile('test/jobs/fixtures/conversation.js'), input },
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
