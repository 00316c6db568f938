import fs from 'node:fs';
import path from 'node:path';
import { ignoredFilesLacking } from '../../../src/repository/worktrees/index.ts';
import { resolveUrl } from '../../../src/repository/worktrees/submodules.ts';
import { sampleProject, sh } from './sample.ts';

test('a worktree is as usable as a fresh clone', async () => {
  const sample = await sampleProject(`
    git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
    echo '*.rot filter=rot' > .gitattributes; echo plain > 'my notes.rot'; ln -s a.txt link
    git add -A; git commit -qm zero; git tag -am one v1; echo two > b.txt`);
  const worktree = await sample.prepared('run/story', await sample.commit({ 'c.txt': 'three\n' }));

  expect(sh(worktree.path, 'cat "my notes.rot"; readlink link')).toBe('plain\na.txt');
  expect(sh(worktree.path, 'git status --porcelain; git remote')).toBe('');
  expect(sh(worktree.path, 'git describe')).toMatch(/^v1-2-g/);
  expect(sh(worktree.path, `git diff --name-only ${sample.base}`)).toBe('c.txt');
  sh(worktree.path, 'echo abc > new.rot');
  expect(sh(sample.repository.clone.gitDir, `git show ${(await worktree.takeWork()).tree}:new.rot`)).toBe(
    'nop',
  );
});

test('a push fails, even to an address that is spelt out', async () => {
  const sample = await sampleProject();
  const { path: cwd } = await sample.prepared();
  expect(() => sh(cwd, `git push '${sample.root}' HEAD:refs/heads/pushed`)).toThrow(/allows-no-push/);
  expect(sh(cwd, `git ls-remote --heads '${sample.root}'`)).toBe(`${sample.base}\trefs/heads/main`);
});

test('submodules come from the checkout when it has them, and else from their relative URL', async () => {
  const sample = await sampleProject(`
    add() { git -c protocol.file.allow=always submodule -q add "$@"; }
    for name in inner lib other; do
      git init -q ../$name; (cd ../$name; echo $name > $name.txt; git add -A; git commit -qm $name)
    done
    (cd ../lib; add ../inner inner; git commit -qm inner)
    add ../lib 'deps/my lib'; add ../other other
    git -c protocol.file.allow=always submodule -q update --init --recursive`);
  sh(sample.root, 'git submodule -q deinit -f other; rm -rf ../lib ../inner');
  const worktree = await sample.prepared();
  const read = 'cat "deps/my lib/lib.txt" "deps/my lib/inner/inner.txt" other/other.txt';

  expect(sh(worktree.path, read)).toBe('lib\ninner\nother');
  expect(sh(worktree.path, 'git submodule update --init --recursive; git status --porcelain')).toBe('');
  sh(worktree.path, 'cd other; echo edit > other.txt; git commit -qam edit; touch stray');
  expect((await worktree.takeWork()).tree).toBe(await sample.repository.commits.treeOf(sample.base));
  await sample.prepared();
  expect(sh(worktree.path, `${read}; git status --porcelain`)).toBe('lib\ninner\nother');
});

test.each([
  ['../lib.git', 'https://example.com/team/app.git', 'https://example.com/team/lib.git'],
  ['../lib', 'git@example.com:team/app', 'git@example.com:team/lib'],
  ['./lib', '/srv/app', '/srv/app/lib'],
  ['https://example.com/lib', '/srv/app', 'https://example.com/lib'],
])('the submodule URL %s under %s is %s', (url, parent, expected) => {
  expect(resolveUrl(url, parent)).toBe(expected);
});

test('worktrees share no stash, config or branch with each other or with the user', async () => {
  const sample = await sampleProject();
  const [one, other] = [await sample.prepared('run/one'), await sample.prepared('run/other')];
  sh(one.path, 'echo two > a.txt; git stash -q; git branch mine; git config core.hooksPath .husky');

  const look = 'git stash list; git branch --list mine; git config core.hooksPath || true';
  expect([sh(other.path, look), sh(sample.root, look)]).toEqual(['', '']);
  await sample.prepared('run/one');
  expect(sh(one.path, look)).toBe('');
});

test('a prepare leaves nothing of the last story', async () => {
  const sample = await sampleProject('echo build > .gitignore; mkdir src; echo code > src/code.txt');
  const worktree = await sample.prepared();
  sh(worktree.path, 'echo two > a.txt; mkdir -p build/deep empty; touch build/deep/out src/new');
  sh(worktree.path, 'chmod 555 build/deep; git init -q src; git init -q nested');
  await sample.prepared();

  const listing = sh(worktree.path, 'find . -path ./.git -prune -o -print | LC_ALL=C sort; cat a.txt');
  expect(listing.split('\n')).toEqual(['.', './.gitignore', './a.txt', './src', './src/code.txt', 'one']);
});

test.each([
  ['a stale lock', 'for index in pool/*/index-*; do touch $index.lock; done'],
  ['a damaged index', 'for index in pool/*/index-*; do echo junk > $index; done'],
  ['a deleted worktree', 'rm -rf worktrees'],
])('a prepare recovers from %s', async (_, damage) => {
  const sample = await sampleProject();
  const worktree = await sample.prepared();
  sh(sample.folder, damage);
  await sample.prepared();
  expect(sh(worktree.path, 'cat a.txt; git status --porcelain')).toBe('one');
});

test('copied files are brought, renewed and never committed', async () => {
  const copy = ['.env*', 'keys/', 'apps/*/local.json', 'missing'];
  const sample = await sampleProject('echo committed > .env.example; echo node_modules > .gitignore', {
    copy,
  });
  sh(
    sample.root,
    'mkdir -p keys apps/web node_modules; touch node_modules/x; echo uncommitted > .env.example',
  );
  sh(sample.root, 'echo env > .env; echo key > keys/dev; echo local > apps/web/local.json');
  const worktree = await sample.prepared();
  const read = 'cat .env .env.example keys/dev apps/web/local.json; git status --porcelain';

  expect(sh(worktree.path, read)).toBe('env\ncommitted\nkey\nlocal');
  sh(worktree.path, 'echo edited > .env; rm keys/dev; touch apps/web/page.js');
  expect(sample.filesOf((await worktree.takeWork()).tree)).toEqual([
    '.env.example',
    '.gitignore',
    'a.txt',
    'apps/web/page.js',
  ]);
  await sample.prepared();
  expect(sh(worktree.path, read)).toBe('env\ncommitted\nkey\nlocal');
  sh(sample.root, 'rm .env');
  await sample.prepared();
  expect(fs.existsSync(path.join(worktree.path, '.env'))).toBe(false);
  expect(await ignoredFilesLacking(sample.root, sample.settings)).toEqual(['node_modules/']);
});
