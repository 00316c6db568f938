import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { gitIn, TestRepository } from './test-repository.ts';

/** Two days' work, between which the base moves. */
async function landOverTwoDays(box: TestRepository) {
  await box.start();
  await box.land('S1');
  box.commit('Move on', { 'README.md': 'later\n' });
  await box.start();
  await box.land('S2');
  expect(await box.states()).toEqual(['S1', 'S2']);
  const worktree = path.join(box.top, 'worktree');
  gitIn(box.repository.clone.gitDir, 'worktree', 'add', '-q', '--detach', worktree, box.id());
  expect(fs.readdirSync(path.join(worktree, 'src'))).toEqual(['S1.txt', 'S2.txt']);
  box.git('fsck', '--connectivity-only');
}

test('it has no remote, and has the tags and settings that affect files', async () => {
  const box = new TestRepository({ '.git/info/exclude': 'scratch\n' });
  box.git('config', 'core.autocrlf', 'input');
  box.git('config', 'filter.my "own".clean', 'sed "s/\\a/b/" # note');
  box.git('config', 'alias.private', 'log');
  await box.start();
  box.git('tag', '-am', 'First', 'v1');
  await box.start();

  const inClone = (...args: string[]) => gitIn(box.repository.clone.gitDir, ...args);
  expect(inClone('remote')).toBe('');
  expect(inClone('describe', box.id())).toBe('v1');
  expect(inClone('config', 'core.autocrlf')).toBe('input');
  expect(inClone('config', 'filter.my "own".clean')).toContain('; sed "s/\\a/b/" # note');
  expect(inClone('config', 'lfs.storage')).toBe(path.join(box.root, '.git/lfs'));
  expect(inClone('config', '--list')).not.toContain('alias.private');
  expect(fs.readFileSync(path.join(box.repository.clone.gitDir, 'info/exclude'), 'utf8')).toBe('scratch\n');
});

test('openers that race, after one that was killed, share one clone', async () => {
  const box = new TestRepository();
  fs.mkdirSync(path.join(box.folder, 'clone.draft-killed/objects'), { recursive: true });
  await Promise.all([box.open(), box.open(), box.open()]);
  expect(fs.readdirSync(box.folder)).toEqual(['clone.git']);
  expect(box.ownRefs()).toEqual([]);
});

test("only objects and refs are written in the user's repository, and its hooks do not run", async () => {
  const box = new TestRepository();
  box.write({ '.git/hooks/reference-transaction': '#!/bin/sh\nexit 1\n' });
  fs.chmodSync(path.join(box.root, '.git/hooks/reference-transaction'), 0o755);
  const snapshot = () =>
    fs
      .readdirSync(path.join(box.root, '.git'), { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => [name, box.read(`.git/${name}`)]);
  const before = snapshot();
  await box.start();
  await box.land('S1');
  expect(snapshot()).toEqual(before);
  expect(box.git('for-each-ref', '--format=%(refname)').replace(/\nrefs\/tidemill\/.*/g, '')).toBe(
    'refs/heads/main\nrefs/heads/tidemill/main',
  );
});

test('a SHA-256 repository works', () => landOverTwoDays(new TestRepository({}, ['--object-format=sha256'])));

test('a linked worktree works', async () => {
  const box = new TestRepository();
  box.git('checkout', '-q', '--detach');
  box.git('worktree', 'add', '-q', '../linked', 'main');
  box.root = path.join(box.top, 'linked');
  await landOverTwoDays(box);
});

test.each([['--depth=1'], ['--filter=blob:none'], ['--depth=1 --filter=tree:0']])(
  'a clone made with %s works',
  async (flags) => {
    const box = new TestRepository();
    box.commit('Second', { 'README.md': 'second\n' });
    box.git('config', 'uploadpack.allowFilter', 'true');
    box.git('clone', '-q', ...flags.split(' '), pathToFileURL(box.root).href, '../thin');
    box.root = path.join(box.top, 'thin');
    box.identify();
    await landOverTwoDays(box);
  },
);

test('a partial clone that cannot reach its remote is refused', async () => {
  const box = new TestRepository({ 'far/away': 'not fetched\n' });
  box.git('config', 'uploadpack.allowFilter', 'true');
  box.git('clone', '-q', '--filter=blob:none', '--sparse', pathToFileURL(box.root).href, '../thin');
  fs.rmSync(box.root, { recursive: true });
  box.root = path.join(box.top, 'thin');
  await expect(box.start()).rejects.toThrow(/is a partial clone[^]*git fetch/);
});

test('with the home deleted, landed stories and saved work are still there', async () => {
  const box = await TestRepository.started();
  const tip = await box.land('S1');
  const story = await box.story('S2');
  const tree = await box.repository.commits.treeOf((await box.work({ half: 'done\n' })).commit);
  await box.repository.savedWork.save(story, tip, tree, { ready: false, summary: 'Half' });
  fs.rmSync(box.folder, { recursive: true });

  expect(await box.start()).toEqual({ commit: tip, notices: [] });
  const saved = await box.repository.savedWork.latest(story);
  expect(String(await box.repository.commits.readFile(saved!.work.commit, 'half'))).toBe('done\n');
});

test('refs in a newer format are refused', async () => {
  const box = await TestRepository.started();
  box.git('update-ref', 'refs/tidemill/format/2', 'HEAD');
  await expect(box.open()).rejects.toThrow(/newer Tidemill[^]*Upgrade/);
});
