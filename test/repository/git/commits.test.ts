import fs from 'node:fs';
import path from 'node:path';
import { gitIn, TestRepository } from './test-repository.ts';

test('a change lists lines, modes and sizes, whatever the attributes say', async () => {
  const box = await TestRepository.started({
    gone: 'bye\n',
    link: 'was a file\n',
    '.git/info/attributes': '* -diff\n',
  });
  const from = box.id('main');
  box.write({ link: null });
  fs.symlinkSync('README.md', path.join(box.root, 'link'));
  const to = box.commit('Edit', {
    'README.md': 'one\n++ two\nthree\ndiff --git a/x b/x\n',
    gone: null,
    big: 'x\n'.repeat(5_000_000),
    'a "b"\nç.bin': Buffer.from([0, 1, 10]),
    zero: '',
  });
  await box.starts();

  const change = await box.repository.commits.change(from, to);
  const none = { mode: '100644', added: [], removed: [] };
  expect(change.files).toEqual([
    {
      ...{ path: 'README.md', status: 'modified', mode: '100644', bytes: 36, removed: ['two'] },
      added: [
        { line: 2, text: '++ two' },
        { line: 4, text: 'diff --git a/x b/x' },
      ],
    },
    { ...none, path: 'a "b"\nç.bin', status: 'added', bytes: 3 },
    { ...none, path: 'big', status: 'added', bytes: 10_000_000 },
    { ...none, path: 'gone', status: 'deleted', mode: '000000', bytes: 0, removed: ['bye'] },
    {
      path: 'link',
      status: 'modified',
      mode: '120000',
      bytes: 9,
      added: [{ line: 1, text: 'README.md' }],
      removed: ['was a file'],
    },
    { ...none, path: 'zero', status: 'added', bytes: 0 },
  ]);
  expect(String(await change.before('gone'))).toBe('bye\n');
  expect(await change.after('gone')).toBeUndefined();
});

test('overlay and restore keep modes, and swap files for folders', async () => {
  const box = new TestRepository({ 'bin/run': 'old', 'deep/er/ü': 'x', thing: 'file' });
  fs.chmodSync(path.join(box.root, 'bin/run'), 0o755);
  const base = box.commit('Make it executable');
  await box.start();
  const { commits, clone } = box.repository;

  const { commit } = await box.work({ 'bin/run': 'new', 'deep/er/ü': null, thing: null, 'thing/inner': 'y' });
  expect(
    gitIn(clone.gitDir, 'ls-tree', '-rt', '--format=%(objectmode) %(path)', commit).split('\n').slice(2),
  ).toEqual([...['040000 bin', '100755 bin/run', '040000 thing', '100644 thing/inner']]);
  const changed = await commits.changedPaths(base, commit);
  expect(await commits.restore(commit, base, changed)).toBe(await commits.treeOf(base));
  expect((await commits.listFiles(base)).map((file) => file.path)).toContain('deep/er/ü');
});

test('a patch sums up every file, and says where it is cut', async () => {
  const box = await TestRepository.started();
  const { base, commit } = await box.work({ 'a.txt': 'a line\n'.repeat(500), 'z.txt': 'last\n' });
  const cut = await box.repository.commits.patch(base, commit, { maxBytes: 700 });
  expect(cut).toMatch(/z\.txt[^]*\+a line\n\[The diff is cut here/);
  const part = await box.repository.commits.patch(base, commit, { paths: ['z.txt'], maxBytes: 700 });
  expect(part).toMatch(/\+last\n$/);
});

test('a replay marks conflicts, and follows the merge attributes in the tree', async () => {
  const box = await TestRepository.started({ '.gitattributes': 'NEWS merge=union\n', NEWS: 'old\n' });
  const { commits } = box.repository;
  const work = await box.work({ NEWS: 'old\nmine\n', 'README.md': 'mine\n' });
  const onto = await box.land('S1', { NEWS: 'old\ntheirs\n', 'README.md': 'theirs\n' });

  const { tree, conflicts } = await commits.replay(work, onto);
  expect(conflicts).toEqual(['README.md']);
  expect(String(await commits.readFile(tree, 'README.md'))).toMatch(/<{7}[^]*theirs[^]*mine[^]*>{7}/);
  expect(String(await commits.readFile(tree, 'NEWS'))).toBe('old\ntheirs\nmine\n');
});
