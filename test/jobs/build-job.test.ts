import { buildJob } from '../../src/jobs/index.ts';

const settings = { limits: { logBytes: 1000 } };
const access = { read: ['/clone'], write: ['/worktree'] };
const request = { folder: '/job', cwd: '/worktree', env: { PWD: '/checkout' }, access, timeoutMs: 1 };

afterEach(() => delete process.env.SOME_TOKEN);

test('a text is run by the shell, and a list as it is', () => {
  expect(buildJob(settings, { ...request, command: 'a && b' }).argv).toEqual(['sh', '-c', 'a && b']);
  expect(buildJob(settings, { ...request, command: ['a', '&&'] }).argv).toEqual(['a', '&&']);
});

test('every job gets its own folder as PWD, the limit on logs, and the secrets to mask', () => {
  process.env.SOME_TOKEN = 'a-value-to-mask';
  expect(buildJob(settings, { ...request, command: 'true' })).toMatchObject({
    env: { PWD: '/worktree' },
    logBytes: 1000,
    secrets: expect.arrayContaining(['a-value-to-mask']),
  });
});
