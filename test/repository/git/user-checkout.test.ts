import path from 'node:path';
import {
  currentBranch,
  findRoot,
  gitVersion,
  resolveBase,
  uncommittedPaths,
} from '../../../src/repository/git/user-checkout.ts';
import { gitIn, TestRepository } from './test-repository.ts';

test('it finds the root, the branch and the edits', async () => {
  const box = new TestRepository({ 'src/a': 'a' });
  box.git('mv', 'src/a', 'src/b');
  box.write({ 'new/é file': '' });
  expect(await gitVersion()).toMatch(/^\d+\.\d+\./);
  expect(await findRoot(path.join(box.root, 'src'))).toBe(box.root);
  expect(await findRoot(box.top)).toBeUndefined();
  expect(await findRoot(path.join(box.top, 'absent'))).toBeUndefined();
  expect(await uncommittedPaths(box.root)).toEqual(['src/a', 'src/b', 'new/é file']);
  expect(await currentBranch(box.root)).toBe('main');
  box.git('checkout', '-q', '--detach');
  expect(await currentBranch(box.root)).toBeUndefined();
});

test("a remote base is fetched without moving the user's refs", async () => {
  const box = new TestRepository();
  const first = box.id('main');
  const copy = path.join(box.top, 'copy');
  box.git('clone', '-q', '.', copy);
  const latest = box.commit('Later');
  expect(await resolveBase(copy, 'origin/main')).toBe(latest);
  expect(await resolveBase(copy, 'main')).toBe(first);
  expect(gitIn(copy, 'rev-parse', 'origin/main')).toBe(first);
  await expect(resolveBase(copy, 'origin/absent')).rejects.toThrow('could not be fetched');
  await expect(resolveBase(copy, '--absent')).rejects.toThrow('not a branch or a commit');
});
