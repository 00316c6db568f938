import { interruptJobs } from '../../../src/jobs/index.ts';
import { inputsOf } from '../../../src/repository/worktrees/setup-inputs.ts';
import { SetupFailure } from '../../../src/repository/worktrees/types.ts';
import { identify } from '../../../src/system/process-identity.ts';
import { until } from '../../support/until.ts';
import { gated, noting, sampleProject, sh } from './sample.ts';

const INSTALL = { run: `${noting('install')}; mkdir node_modules; touch node_modules/dependency` };
const SERVE = { run: `${noting('serve')}; sleep 600 & echo $! > "$NOTES/pid"` };

test('each command runs again only when its own inputs change', async () => {
  const setup = [INSTALL, { run: noting('generate'), inputs: ['schema/'] }];
  const sample = await sampleProject('echo {} > package.json', { setup });
  await sample.prepared();
  await sample.prepared('run/story', await sample.commit({ 'a.txt': 'two' }));
  expect(sample.log()).toEqual(['install', 'generate']);
  await sample.prepared('run/story', await sample.commit({ 'schema/user': 'name' }));
  expect(sample.log()).toEqual(['install', 'generate', 'generate']);
});

test.each([
  ['edited a manifest', 'echo edited > package.json'],
  ['removed what it made', 'git clean -qxfd'],
])('set-up runs again, from nothing, where an agent %s', async (_, script) => {
  const sample = await sampleProject('echo {} > package.json', { setup: [INSTALL] });
  const worktree = await sample.prepared();
  sh(worktree.path, `touch node_modules/added; ${script}`);
  await sample.prepared();
  expect(sample.log()).toEqual(['install', 'install']);
  expect(sh(worktree.path, 'ls node_modules')).toBe('dependency');
});

test("set-up's files stay, but are no part of the work", async () => {
  const setup = [INSTALL, { run: 'echo changed > a.txt; mkdir data; touch data/seed; echo port >> .env' }];
  const sample = await sampleProject('', { setup, copy: ['.env'] });
  sh(sample.root, 'echo env > .env');
  const worktree = await sample.prepared();
  expect(sh(worktree.path, 'cat a.txt; git status --porcelain')).toBe('one');
  sh(worktree.path, 'touch node_modules/added data/work');
  expect(sample.filesOf((await worktree.takeWork()).tree)).toEqual(['a.txt', 'data/work']);

  await sample.worktrees.release('run');
  await sample.worktrees.tearDown(sample.scope());
  await sample.prepared('next/story');
  expect(sh(worktree.path, 'ls data; cat .env')).toBe('seed\nenv\nport');
  expect(sample.log()).toEqual(['install']);
});

test('a failed set-up gets a new job only with the next try', async () => {
  const run = `${noting('try')}; echo no network; [ -e "$NOTES/online" ]`;
  const sample = await sampleProject('', { setup: [{ run }] });
  const [worktree, scope] = [await sample.worktrees.lease('run/story'), sample.scope()];
  const prepare = (tries: number) => worktree.prepare(sample.base, sample.base, { ...scope, tries });

  await expect(prepare(0)).rejects.toThrow(SetupFailure);
  sample.open('online');
  await expect(prepare(0)).rejects.toThrow('no network');
  await prepare(1);
  expect(sample.log()).toEqual(['try', 'try']);
});

test('a running set-up is attached to, and an interrupted one runs again', async () => {
  const sample = await sampleProject('', { setup: [{ run: `echo x >> runs; ${gated('start', 'go')}` }] });
  const [worktree, watching] = [await sample.worktrees.lease('run/story'), new AbortController()];
  const scope = sample.scope();
  const first = worktree.prepare(sample.base, sample.base, { ...scope, signal: watching.signal });
  await until(() => sample.log().length === 1);
  watching.abort(new Error('worker lost'));
  await expect(first).rejects.toThrow('worker lost');

  const second = worktree.prepare(sample.base, sample.base, scope);
  await interruptJobs(sample.home);
  await until(() => sample.log().length === 2);
  sample.open('go');
  await second;
  expect(sh(worktree.path, 'cat runs')).toBe('x\nx');
});

test('a service lives until its worktree is given up, and is started again when it has gone', async () => {
  const sample = await sampleProject('', { setup: [SERVE], teardown: ['false', noting('down')] });
  const isServing = () => identify(Number(sample.note('pid'))) !== undefined;
  await sample.prepared();
  await sample.prepared();
  await sample.worktrees.tearDown(sample.scope());
  expect([isServing(), sample.log()]).toEqual([true, ['serve']]);

  await interruptJobs(sample.home);
  await sample.prepared();
  expect([isServing(), sample.log()]).toEqual([true, ['serve', 'down', 'serve']]);

  await sample.worktrees.release('run');
  await sample.worktrees.tearDown(sample.scope());
  await sample.worktrees.tearDown(sample.scope());
  expect([isServing(), sample.log()]).toEqual([false, ['serve', 'down', 'serve', 'down']]);
  await sample.prepared();
  expect(isServing()).toBe(true);
});

test.each([
  ['packages/web/package.json', true],
  ['requirements-dev.txt', true],
  ['src/App/App.csproj', true],
  ['go.sum', true],
  ['docs/my-package.json', false],
  ['src/index.js', false],
])('whether %s is an input by default: %s', (file, expected) => {
  expect(inputsOf({ run: 'install' })(file)).toBe(expected);
});

test("what a judge leaves reaches no writer and no check, and a later judge only in set-up's folders", async () => {
  const sample = await sampleProject('echo ignored > .gitignore', { setup: [INSTALL] });
  const forJudge = async () => {
    const worktree = await sample.worktrees.lease('run/judge', undefined, 'judge');
    await worktree.prepare(sample.base, sample.base, sample.scope());
    return worktree.path;
  };
  const marked = 'grep -rl left . || true';
  sh(await forJudge(), 'echo left | tee a.txt new ignored .git/info/exclude node_modules/dependency');
  await sample.worktrees.release('run/judge');

  expect(sh((await sample.prepared()).path, marked)).toBe('');
  expect(await sample.worktrees.check(sample.request(['! grep -rl left .']))).toMatchObject([
    { verdict: 'green' },
  ]);
  await sample.worktrees.release('run');
  expect(sh(await forJudge(), marked)).toBe('./node_modules/dependency');
  expect(sample.log()).toEqual(['install', 'install', 'install']);
});

test("a judge keeps a writers' worktree that it holds already", async () => {
  const sample = await sampleProject();
  const { path } = await sample.worktrees.lease('run/judge');
  expect((await sample.worktrees.lease('run/judge', undefined, 'judge')).path).toBe(path);
});
