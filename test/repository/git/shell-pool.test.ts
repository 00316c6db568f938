import fc from 'fast-check';
import { shellQuoted } from '../../../src/domain/text.ts';
import { git, GitError, GitKilled, type GitOptions, gitPipe } from '../../../src/repository/git/git.ts';
import { printing, runInShell, ShellKilled } from '../../../src/repository/git/shell-pool.ts';

const limits = { timeoutMs: 60_000, maxBytes: 1_000_000 };
const seeded = { seed: 7, numRuns: 100 };

test('any bytes come through `printing` unchanged', () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 300 }), async (bytes) => {
      const { stdout } = await runInShell(printing(Buffer.from(bytes)), limits);
      expect([...stdout]).toEqual([...bytes]);
    }),
    seeded,
  ));

test('any word stays one word, and is never run', () =>
  fc.assert(
    fc.asyncProperty(fc.string({ unit: fc.constantFrom(...'\'"`$\\();| \n*aé') }), async (word) => {
      const { stdout } = await runInShell(`printf '[%s]' ${shellQuoted(word)}`, limits);
      expect(stdout.toString()).toBe(`[${word}]`);
    }),
    seeded,
  ));

test('a line gives its exit code and both streams, and leaves nothing to the next', async () => {
  const failed = await runInShell('export LEFT=behind; echo out; echo err >&2; exit 7', limits);
  expect([failed.code, String(failed.stdout), String(failed.stderr)]).toEqual([7, 'out\n', 'err\n']);
  expect(String((await runInShell('printf %s "$LEFT"', limits)).stdout)).toBe('');
});

test('a line that passes a limit, or whose shell is killed, fails without harm to the next', async () => {
  await expect(runInShell('sleep 600', { ...limits, timeoutMs: 20 })).rejects.toThrow('ran out of time');
  await expect(runInShell('yes', limits)).rejects.toThrow('too much');
  await expect(runInShell('kill -9 $$', limits)).rejects.toThrow(ShellKilled);
  expect((await runInShell('true', limits)).code).toBe(0);
});

test('a git that is killed is told apart from one that fails, at either end of a pipe too', async () => {
  const where: GitOptions = { cwd: '/' };
  const dies = ['-c', 'alias.die=!kill -KILL $PPID', 'die'];
  const hash = ['hash-object', '--stdin'];
  await expect(git(dies, where)).rejects.toThrow(GitKilled);
  await expect(git([...dies, 'fetch'], where)).rejects.toThrow(GitKilled);
  await expect(gitPipe([dies, where], [hash, where])).rejects.toThrow(GitKilled);
  await expect(gitPipe([['version'], where], [dies, where])).rejects.toThrow(GitKilled);
  await expect(gitPipe([['version'], where], [['no-such-command'], where])).rejects.toThrow(GitError);
});
