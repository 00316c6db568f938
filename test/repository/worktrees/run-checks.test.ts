import fs from 'node:fs';
import { endJobs, interruptJobs } from '../../../src/jobs/index.ts';
import { listWorktrees, removeFreeWorktrees } from '../../../src/repository/worktrees/index.ts';
import { until } from '../../support/until.ts';
import { gated, noting, sampleProject, sh } from './sample.ts';

test('each ending has its verdict, and a repeated call runs nothing again', async () => {
  const sample = await sampleProject();
  const request = sample.request(
    [
      { run: `${noting('red')}; echo "$PWD/a.txt is wrong" >&2; exit 1`, retries: 1 },
      { run: '[ -e "$NOTES/warm" ] || { touch "$NOTES/warm"; exit 1; }', retries: 1 },
      'no-such-program',
      'echo two > a.txt; exit 1',
      { run: 'grep one a.txt && mkdir out && cat > out/report.txt', input: 'fine', artefacts: ['out/*.txt'] },
      { run: 'sleep 600', timeout: 50 },
    ],
    { all: true },
  );
  const results = await sample.worktrees.check(request);

  expect(results.map(({ verdict }) => verdict)).toEqual([
    'red',
    'flaky',
    'cannot-start',
    'dirty',
    'green',
    'timeout',
  ]);
  expect(results[0].output).toBe('a.txt is wrong');
  expect(results[3].output).toContain('changed tracked files: a.txt');
  expect(results[4].artefacts.map((file) => fs.readFileSync(file, 'utf8'))).toEqual(['fine']);
  expect(await sample.worktrees.check(request)).toEqual(results);
  expect(sample.log()).toEqual(['red', 'red']);
});

test('checks stop at the first failure, and see their base, slot and port', async () => {
  const sample = await sampleProject();
  const commit = await sample.commit({ 'b.txt': 'new' });
  const run = 'git diff --name-only $TIDEMILL_BASE; echo $TIDEMILL_SLOT $TIDEMILL_PORT; false';
  const results = await sample.worktrees.check(sample.request([run, 'true'], { commit }));
  expect(results.map(({ output }) => output)).toEqual([expect.stringMatching(/^b\.txt\n1 \d{5}$/)]);
});

test('a pass is cached by tree, command and copied files, and then needs no worktree', async () => {
  const sample = await sampleProject('', { copy: ['.env'] });
  const check = (commit: string) => sample.worktrees.check(sample.request([noting('ran')], { commit }));
  await Promise.all([check(sample.base), check(sample.base)]);
  await removeFreeWorktrees(sample.home, sample.folder);

  const sameTree = await sample.commit({});
  expect(await check(sameTree)).toMatchObject([{ verdict: 'green', cached: true, commit: sameTree }]);
  expect([sample.log(), await listWorktrees(sample.folder)]).toEqual([['ran'], []]);
  sh(sample.root, 'touch .env');
  expect(await check(sameTree)).toMatchObject([{ cached: false }]);
});

test('a cached build runs again for a command that needs its files, and for no other story', async () => {
  const sample = await sampleProject();
  const check = (...runs: string[]) => sample.worktrees.check(sample.request(runs));
  await check(noting('lint'), 'touch built');
  expect(await check(noting('lint'), 'touch built', 'test -e built')).toMatchObject([
    { cached: true },
    { cached: false },
    { verdict: 'green' },
  ]);
  expect(await check('cat built')).toMatchObject([{ verdict: 'red' }]);
});

test('a call that comes back finds its job, with the files left as they were', async () => {
  const sample = await sampleProject('', { checkConcurrency: 1 });
  const watching = new AbortController();
  const request = sample.request([`touch mine; ${gated('first', 'go')}; test -e mine`]);
  const lost = sample.worktrees.check({ ...request, scope: { ...request.scope, signal: watching.signal } });
  await until(() => sample.log().length === 1);
  watching.abort(new Error('worker lost'));
  await expect(lost).rejects.toThrow('worker lost');

  const waiting = sample.worktrees.check(sample.request([noting('second')]));
  const again = sample.worktrees.check(request);
  await sample.worktrees.check(sample.request([noting('merge')], { lane: 'merge' }));
  sample.open('go');
  expect(await again).toMatchObject([{ verdict: 'green' }]);
  await waiting;
  expect(sample.log()).toEqual(['first', 'merge', 'second']);
});

test('an interrupted check is no verdict: it runs again on restored files, unless it was stopped', async () => {
  const sample = await sampleProject();
  const run = `grep one a.txt || exit 1; echo two > a.txt; ${gated('start', 'never')}`;
  const request = sample.request([run]);
  const checking = expect(sample.worktrees.check(request)).rejects.toThrow('gave no verdict');
  await until(() => sample.log().length === 1);
  await interruptJobs(sample.home);
  await until(() => sample.log().length === 2);
  await endJobs(request.scope.folder);
  await checking;
});

test('exclusive checks never overlap, also when the first has lost its watcher', async () => {
  const sample = await sampleProject();
  const watching = new AbortController();
  const slow = { run: `${gated('first', 'go')}; ${noting('done')}`, exclusive: true };
  const lost = sample.worktrees.check(sample.request([slow], { scope: sample.scope(watching.signal) }));
  await until(() => sample.log().length === 1);
  watching.abort(new Error('worker lost'));
  await expect(lost).rejects.toThrow('worker lost');

  const next = sample.worktrees.check(
    sample.request([noting('ready'), { run: noting('second'), exclusive: true }]),
  );
  await until(() => sample.log().length >= 2);
  await sample.worktrees.check(sample.request([noting('other')], { lane: 'merge' }));
  sample.open('go');
  await next;
  expect(sample.log()).toEqual(['first', 'ready', 'other', 'done', 'second']);
});
