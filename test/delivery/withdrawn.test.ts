import fs from 'node:fs';
import { BRANCH, type TestRepository } from '../repository/git/test-repository.ts';
import { accept, addRemote, projectWith } from './project.ts';

const subjectsOn = (box: TestRepository, ref: string) =>
  box.git('log', '--reverse', '--format=%s', ref).split('\n').slice(1);

test('a story comes with its revisions, and a later one follows alone', async () => {
  const { box, dir } = await projectWith(['S1', 'S2']);
  await box.revise('S1', 'r1', { 'src/S1.txt': 'one\n' });
  expect((await accept({ dir, stories: ['S1'] })).text).toMatch('Accepted S1, a revision of S1 into');
  await box.revise('S1', 'r2', { 'src/S1.txt': 'two\n' });
  expect((await accept({ dir, stories: ['S1'] })).text).toMatch('Accepted a revision of S1 into');
  await box.revise('S1', 'r3', { 'src/S1.txt': 'three\n' });
  expect((await accept({ dir })).text).toMatch('Accepted S2, a revision of S1 into');
  expect([box.read('src/S1.txt'), (await box.start()).commit]).toEqual(['three\n', box.id('main')]);
  expect((await box.landed('S1')).revisions.map(({ accepted }) => accepted)).toEqual([true, true, true]);
});

test('a revision is refused where its story has been reverted', async () => {
  const { box, dir } = await projectWith(['S1']);
  await accept({ dir });
  await box.revise('S1', 'r1', { 'src/other.txt': 'one\n' });
  box.git('revert', '--no-edit', 'HEAD');
  await expect(accept({ dir })).rejects.toThrow('main has reverted or lost the story');
});

test('a reverted story stays out with its revisions and its revert, and later runs know why', async () => {
  const { box, dir } = await projectWith(['S1', 'S2']);
  await box.revise('S1', 'r1', { 'src/S1.txt': 'one\n' });
  await box.revert('S1', 'Too slow');
  expect(await accept({ dir })).toEqual({ code: 0, text: 'Accepted S2 into main.\n' });
  expect([subjectsOn(box, 'main'), box.id('main^{tree}')]).toEqual([
    ['S2: Story S2'],
    box.id(`${BRANCH}^{tree}`),
  ]);
  expect((await accept({ dir })).text).toMatch('Nothing to accept');

  const base = box.commit('In its way', { 'src/S1.txt': 'mine\n' });
  expect(await box.start()).toEqual({ commit: base, notices: ['Already in the base: S2.'] });
  fs.rmSync(box.folder, { recursive: true });
  await box.start();
  expect(await box.landed('S1')).toMatchObject({
    accepted: false,
    reverted: { text: 'Too slow' },
    revisions: [{ id: 'r1', reverted: true }],
  });

  await box.land('S1', { 'src/again.txt': 'again\n' });
  await accept({ dir });
  box.git('revert', '--no-edit', 'HEAD~2');
  await box.start();
  expect(await box.states()).toEqual(['S2 reverted', 'S1 accepted']);
});

test.each(['S1\n', 'better\n'])('of a story that landed again, only the last landing comes', async (text) => {
  const { box, dir } = await projectWith(['S1']);
  await box.revert('S1', 'No');
  expect((await accept({ dir })).text).toMatch('Nothing to accept');
  await box.land('S1', { 'src/S1.txt': text });
  box.commit('Move on');
  await accept({ dir });
  expect(subjectsOn(box, 'main')).toEqual(['Move on', 'S1: Story S1']);
  expect([(await box.start()).commit, await box.states()]).toEqual([box.id('main'), ['S1 accepted']]);
});

test('the revert of a story that was accepted comes, and so does one that leaves something behind', async () => {
  const { box, dir } = await projectWith(['S1']);
  await accept({ dir });
  await box.revert('S1', '');
  expect((await accept({ dir })).text).toMatch('Accepted the revert of S1 into');

  const s2 = await box.land('S2');
  await box.revise('S2', 'r1', { 'src/left.txt': 'left\n' });
  box.onBranch(() => box.git('revert', '--no-edit', s2));
  await box.start();
  await accept({ dir });
  expect(box.id('main')).toBe(box.id());
});

test('a pushed branch does without them and still grows, unless it has the story already', async () => {
  const { box, dir } = await projectWith(['S1', 'S2']);
  const { branches } = addRemote(box);
  await box.revert('S1', '');
  await accept({ dir, push: true });
  await box.land('S3');
  await accept({ dir, push: true });
  expect(branches().map((row) => subjectsOn(box, row.split(' ')[1]!))).toEqual([
    ['S2: Story S2', 'S3: Story S3'],
  ]);

  const other = await projectWith(['S1', 'S2']);
  const remote = addRemote(other.box);
  await accept({ dir: other.dir, push: true });
  const revert = await other.box.revert('S1', '');
  await accept({ dir: other.dir, push: true });
  expect(remote.branches()).toEqual([expect.stringContaining(revert)]);
});
