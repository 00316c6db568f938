import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../../src/domain/refusal.ts';
import { refreshClone } from '../../../src/repository/git/copy-objects.ts';
import { filtersOf } from '../../../src/repository/git/filters.ts';
import { openWorktrees } from '../../../src/repository/worktrees/index.ts';
import { need } from '../../support/needs.ts';
import { sampleProject, sh } from '../worktrees/sample.ts';
import { TestRepository } from './test-repository.ts';

type Sample = Awaited<ReturnType<typeof sampleProject>>;

const ENCRYPTED = `git-crypt init; git-crypt export-key ../key; mkdir vault; echo the harbour of the northern fleet > vault/token
  echo 'vault/** filter=git-crypt diff=git-crypt' > .gitattributes`;
const LARGE = `git lfs install --local; git lfs track '*.bin'; echo frames > film.bin`;
const read = (folder: string, file: string): string => fs.readFileSync(path.join(folder, file), 'utf8');

/** The worktree as the next run prepares it. */
async function preparedAgain(sample: Sample): Promise<string> {
  await refreshClone(sample.repository.clone, sample.base);
  const worktree = await openWorktrees(sample).lease('run/story');
  await worktree.prepare(sample.base, sample.base, sample.scope());
  return worktree.path;
}

test('with git-crypt, an agent reads and writes plain text, and only encrypted text is stored', async () => {
  need('git-crypt');
  const sample = await sampleProject(ENCRYPTED);
  const worktree = await sample.prepared();
  const edit = 'echo lantern >> vault/token; echo anchor > vault/new; git add -A; git diff HEAD';
  expect(sh(worktree.path, edit)).toMatch(/ fleet\n\+lantern/);

  const tree = (await worktree.takeWork()).tree;
  for (const file of ['vault/token', 'vault/new'])
    expect(String(await sample.repository.commits.readFile(tree, file))).toMatch(/^\0GITCRYPT\0/);
  const other = await sample.prepared(
    'run/other',
    await sample.repository.commits.commit(tree, sample.base, 'Work'),
  );
  expect(read(other.path, 'vault/token')).toBe('the harbour of the northern fleet\nlantern\n');
});

test('changes to different lines of an encrypted file merge, and stay encrypted', async () => {
  need('git-crypt');
  const sample = await sampleProject(`${ENCRYPTED}; seq 9 > vault/token`);
  const { base, repository } = sample;
  const { commits } = repository;
  async function edited(line: number, text: string): Promise<string> {
    const worktree = await sample.prepared();
    sh(worktree.path, `seq 9 | sed s/${line}/${text}/ > vault/token`);
    return commits.commit((await worktree.takeWork()).tree, base, text);
  }
  const onto = await edited(1, 'one');
  const { tree, conflicts } = await commits.replay({ base, commit: await edited(9, 'nine') }, onto);
  expect([conflicts, String(await commits.readFile(tree, 'vault/token'))]).toEqual([
    [],
    expect.stringMatching(/^\0GITCRYPT/),
  ]);
  const merged = await sample.prepared('run/other', await commits.commit(tree, onto, 'Merged'));
  expect(read(merged.path, 'vault/token')).toMatch(/^one\n2[^]*8\nnine\n$/);

  const clash = await commits.replay({ base, commit: await edited(1, 'uno') }, onto);
  expect(clash.conflicts).toEqual(['vault/token']);
});

test('a worktree follows git-crypt as it is locked and unlocked, and a lost key is refused', async () => {
  need('git-crypt');
  const sample = await sampleProject(ENCRYPTED);
  sh(sample.root, 'git-crypt lock');
  const locked = await preparedAgain(sample);
  expect(read(locked, 'vault/token')).toMatch(/^\0GITCRYPT\0/);
  // An old file is one that git would not look into again.
  sh(locked, 'touch -t 202001010000 vault/token');
  await preparedAgain(sample);
  sh(sample.root, 'git-crypt unlock ../key');
  expect(read(await preparedAgain(sample), 'vault/token')).toBe('the harbour of the northern fleet\n');

  sh(sample.root, 'rm -r .git/git-crypt');
  await expect(sample.prepared('run/other')).rejects.toThrow(
    /could not check out vault\/token[^]*git-crypt unlock/,
  );
});

test.each([
  ['a script in the git folder', 'sh .git/rotate'],
  ['a setting of its own', 'tr a-z "$(git config rotate.alphabet)"'],
])('a filter works with %s', async (_, command) => {
  const sample = await sampleProject(`echo 'tr a-z n-za-m' > .git/rotate; git config rotate.alphabet n-za-m
    for way in clean smudge; do git config filter.rotate.$way '${command}'; done
    echo 'a.txt filter=rotate' > .git/info/attributes`);
  const worktree = await sample.prepared();
  expect(read(worktree.path, 'a.txt')).toBe('one\n');
  sh(worktree.path, 'echo two > a.txt');
  expect(String(await sample.repository.commits.readFile((await worktree.takeWork()).tree, 'a.txt'))).toBe(
    'gjb\n',
  );
});

test("an LFS file that is not downloaded comes from the user's remote", async () => {
  need('git-lfs');
  const sample = await sampleProject(LARGE);
  sh(sample.root, 'git init -q --bare ../remote; git remote add origin "file://$(cd ../remote; pwd)"');
  sh(sample.root, 'git push -q origin main; rm -r .git/lfs/objects');
  expect(read((await sample.prepared()).path, 'film.bin')).toBe('frames\n');
});

test("an agent's git makes LFS install no hooks", async () => {
  need('git-lfs');
  const sample = await sampleProject(LARGE);
  sh(sample.root, 'git config core.hooksPath hooks');
  const worktree = await sample.prepared();
  expect(sh(worktree.path, 'echo more >> film.bin; git add -A; git status --short')).toBe('M  film.bin');
});

test('an LFS file that cannot be downloaded is refused, with a remedy that works', async () => {
  need('git-lfs');
  const sample = await sampleProject(LARGE);
  sh(sample.root, 'rm -r .git/lfs/objects');
  const refusal = await sample.prepared().catch((error: unknown) => error);
  expect(refusal).toBeInstanceOf(Refusal);
  expect(String(refusal)).toMatch(/film\.bin is not on this machine[^]*git lfs fetch.*lfs\.fetchexclude/);
  sh(sample.root, 'git config lfs.fetchexclude film.bin');
  expect(read(await preparedAgain(sample), 'film.bin')).toMatch(/^version /);
});

test('a filter is missing if it is required and cannot start, and locked if it would encrypt', async () => {
  const box = new TestRepository({
    'art/.gitattributes': '*.a filter=absent\n*.b filter=present\n*.c filter=optional\n# *.d filter=lfs\n',
    '.gitattributes': '/keys/** -text filter=git-crypt\n"my token" filter=git-crypt diff=git-crypt\n',
  });
  for (const [name, program] of Object.entries({ absent: 'no-such-filter-program %f', present: 'cat' })) {
    box.git('config', `filter.${name}.smudge`, program);
    box.git('config', `filter.${name}.required`, 'true');
  }
  expect(await filtersOf(box.root, box.id('main'))).toEqual([
    { name: 'git-crypt', globs: ['keys/**', '**/my token'], state: 'locked' },
    { name: 'absent', globs: ['art/**/*.a'], state: 'missing' },
    { name: 'present', globs: ['art/**/*.b'], state: 'usable' },
    { name: 'optional', globs: ['art/**/*.c'], state: 'usable' },
  ]);
});
