import fs from 'node:fs';
import path from 'node:path';
import { jest } from '@jest/globals';
import { sampleProject, sh } from './sample.ts';

const PROJECT = 'mkdir -p src/deep lib; echo code > src/deep/code.txt; echo lib > lib/lib.txt';
const CONTENTS = `find . -path ./.git -prune -o -print | LC_ALL=C sort; git status --porcelain; grep -r --exclude-dir=.git . | sort`;

afterEach(() => jest.restoreAllMocks());

test('a used worktree becomes the same as a new one, whatever was done in it', async () => {
  const sample = await sampleProject(PROJECT);
  const { commits } = sample.repository;
  const edits = new Map([
    ['lib/lib.txt', null],
    ['new/[a].txt', Buffer.from('new\n')],
    ['a.txt', Buffer.from('two\n')],
  ]);
  const next = await commits.commit(await commits.overlay(sample.base, edits), sample.base, 'next');
  const expected = sh((await sample.prepared('run/new', next)).path, CONTENTS);
  const outside = path.join(sample.home, 'outside');
  sh(sample.home, 'mkdir -p outside/deep; touch outside/deep/code.txt outside/kept');

  for (const script of [
    'true',
    'rm lib/lib.txt; echo edit > src/deep/code.txt',
    'cp -p src/deep/code.txt old; echo same > src/deep/code.txt; touch -r old src/deep/code.txt',
    'mkdir new; echo mine > "new/[a].txt"; touch new/a.txt lib/stray',
    'rm a.txt; mkdir a.txt; touch a.txt/inside new',
    `rm -r src; ln -s '${outside}' src`,
    'chmod +x src/deep/code.txt; mkdir src/deep/empty; git init -q src/deep',
  ]) {
    sh((await sample.prepared()).path, script);
    expect([script, sh((await sample.prepared('run/story', next)).path, CONTENTS)]).toEqual([
      script,
      expected,
    ]);
  }
  expect(sh(outside, 'find . -type f | sort; cat deep/code.txt')).toBe('./deep/code.txt\n./kept');
});

test('a file that is slipped into a folder which was read long ago is found', async () => {
  const sample = await sampleProject(PROJECT);
  const worktree = await sample.prepared();
  const now = Date.now();
  jest.spyOn(Date, 'now').mockReturnValue(now + 60_000);
  await sample.prepared();
  const folder = path.join(worktree.path, 'src/deep');
  const { atime, mtime, ctimeMs } = fs.statSync(folder);
  fs.writeFileSync(path.join(folder, 'stray'), '');
  // The disk's clock may not have moved yet.
  do fs.utimesSync(folder, atime, mtime);
  while (fs.statSync(folder).ctimeMs === ctimeMs);
  await sample.prepared();
  expect(fs.readdirSync(folder)).toEqual(['code.txt']);
});

test("an edit that is hidden in Tidemill's own index is still seen, and undone", async () => {
  const sample = await sampleProject();
  const worktree = await sample.prepared();
  const [index] = sh(sample.folder, 'ls "$PWD"/pool/*/index-*').split('\n');
  const { gitDir } = sample.repository.clone;
  sh(
    worktree.path,
    `echo two > a.txt; GIT_DIR='${gitDir}' GIT_WORK_TREE=. GIT_INDEX_FILE='${index}' git add a.txt`,
  );
  expect(await worktree.snapshotTracked()).not.toBe(await sample.repository.commits.treeOf(sample.base));
  await sample.prepared();
  expect(sh(worktree.path, 'cat a.txt')).toBe('one');
});
