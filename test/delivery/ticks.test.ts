import fs from 'node:fs';
import { storyText } from '../repository/git/test-repository.ts';
import { accept, projectWith } from './project.ts';

const done = (text: string) => text.replaceAll('todo', 'done');

test('a story that is only in uncommitted text is ticked and reopened there', async () => {
  const { box, dir } = await projectWith([], { 'BACKLOG.md': storyText('S1') });
  box.write({ 'BACKLOG.md': storyText('S1') + storyText('S2') });
  await box.land('S2');
  await accept({ dir });
  expect([box.read('BACKLOG.md'), box.ticked('main')]).toEqual([storyText('S1') + done(storyText('S2')), []]);

  await box.land('S1');
  await box.revert('S2', '');
  await accept({ dir });
  expect([box.read('BACKLOG.md'), box.ticked('main')]).toEqual([
    done(storyText('S1')) + storyText('S2'),
    ['S1'],
  ]);
  expect(box.git('status', '--porcelain')).toBe(' M BACKLOG.md');
});

test('a story that is committed only after it has landed gets its tick in its commit', async () => {
  const { box, dir } = await projectWith([]);
  box.write({ 'BACKLOG.md': box.read('BACKLOG.md') + storyText('S4') });
  await box.land('S4');
  box.commit('Add a story');
  await accept({ dir });
  expect([box.ticked('main'), box.git('status', '--porcelain')]).toEqual([['S4'], '']);
});

test('an ignored backlog is ticked, and stays out of git', async () => {
  const { box, dir } = await projectWith(['S1'], { '.gitignore': 'BACKLOG.md\n' }, { backlog: 'BACKLOG.md' });
  await accept({ dir });
  expect(box.read('BACKLOG.md')).toBe(done(storyText('S1')) + storyText('S2') + storyText('S3'));
  expect(box.git('status', '--porcelain', '--ignored')).toBe('!! BACKLOG.md');
});

test.each([
  ['has other work under its id', '## S1 — Another thing\n\n- **Status:** todo\n'],
  ['cannot be read', 'a\0b\0\0'],
  ['is empty', ''],
])('a committed backlog that %s stays as it is', async (_, committed) => {
  const { box, dir } = await projectWith([]);
  box.commit('Other text', { 'BACKLOG.md': committed });
  box.write({ 'BACKLOG.md': storyText('S1') });
  await box.start();
  await box.land('S1');
  await accept({ dir });
  expect([box.git('show', 'main:BACKLOG.md'), box.read('BACKLOG.md')]).toEqual([
    committed.trimEnd(),
    done(storyText('S1')),
  ]);
});

test('a revert reopens a story that the user has rewritten, in the commit and in their text', async () => {
  const { box, dir, project } = await projectWith(['S1']);
  await accept({ dir });
  await box.revert('S1', '');
  box.commit('Move on');
  const rewritten = storyText('S1', '\nStream it.\n');
  box.write({ 'BACKLOG.md': done(rewritten) });
  fs.rmSync(project.home, { recursive: true });
  await accept({ dir });
  expect([box.ticked('main'), box.read('BACKLOG.md')]).toEqual([[], rewritten]);
});
