import fs from 'node:fs';
import { withLock } from '../../src/system/file-lock.ts';
import { until } from '../support/until.ts';
import { removeHomes, TestHome } from '../temporal/support.ts';

afterEach(removeHomes);

test('when a holder is killed, the waiting processes go on one at a time', async () => {
  const home = new TestHome();
  const log = `${home.root}/log`;
  const hold = (ms: number) => home.start(['holdLock', `${home.root}/lock`, log, ms]);
  const first = hold(600_000);
  await until(() => fs.existsSync(log));
  const others = Array.from({ length: 5 }, () => hold(40));
  first.kill('SIGKILL');
  await Promise.all(others);
  expect(fs.readFileSync(log, 'utf8')).toBe(`(${'()'.repeat(5)}`);
});

test('work that fails frees the lock', async () => {
  const lock = new TestHome().path;
  await expect(withLock(lock, () => Promise.reject(new Error('no')))).rejects.toThrow('no');
  expect(await withLock(lock, async () => 'yes')).toBe('yes');
});
