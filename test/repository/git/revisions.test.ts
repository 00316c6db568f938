import { storyRefName } from '../../../src/repository/git/user-refs.ts';
import { BRANCH, storyText, TestRepository } from './test-repository.ts';

/** S1, a revision of it, S2, and another revision of S1. */
async function withRevisions() {
  const backlog = storyText('S1') + storyText('S2', '- **Dependencies:** S1\n');
  const box = await TestRepository.started({ 'BACKLOG.md': backlog });
  const s1 = await box.land('S1');
  const r1 = await box.revise('S1', 'r1', { 'src/S1.txt': 'S1\nzebra\n', 'src/zebra.txt': 'zebra\n' });
  await box.land('S2');
  const r2 = await box.revise('S1', 'r2', { 'src/walrus.txt': 'walrus\n' });
  return { box, s1, r1, r2 };
}

const filesOn = (box: TestRepository) => box.git('ls-tree', '--name-only', `${BRANCH}:src`).split('\n');
const revisionsOf = async (box: TestRepository) =>
  (await box.landed('S1')).revisions.map(
    ({ id, accepted, reverted }) => id + (reverted ? ' reverted' : accepted ? ' accepted' : ''),
  );

test('a revision is a commit of its own, with its own trailers and no tick', async () => {
  const { box, s1, r1, r2 } = await withRevisions();
  const { hash } = await box.story('S1');
  expect(box.git('show', '--format=%s%n%(trailers)', '--name-only', r2)).toBe(
    `S1: Story S1 (revised)\nTidemill-Revises: S1\nTidemill-Backlog: BACKLOG.md\nTidemill-Hash: ${hash}\nTidemill-Revision: r2\n\n\nsrc/walrus.txt`,
  );
  expect(await box.states()).toEqual(['S1', 'S2']);
  expect(await box.landed('S1')).toMatchObject({
    commit: s1,
    revisions: [
      { id: 'r1', commit: r1, accepted: false, reverted: false },
      { id: 'r2', commit: r2, accepted: false, reverted: false },
    ],
  });
});

test('each revision saves its work apart from the story', () => {
  const story = { id: 'S1', backlog: 'BACKLOG.md', hash: 'abc' };
  const names = [undefined, { id: 'r1' }, { id: 'R1' }].map((revision) =>
    storyRefName({ ...story, revision }),
  );
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(3);
});

describe('a revert', () => {
  test('takes the revisions along in one commit, and they stay listed after a new landing', async () => {
    const { box, r2 } = await withRevisions();
    await box.revert('S1', 'No');
    expect([box.id(`${BRANCH}~`), filesOn(box), box.ticked()]).toEqual([r2, ['S2.txt'], ['S2']]);
    await box.land('S1');
    await box.revise('S1', 'r3', { 'src/S1.txt': 'three\n' });
    expect(await revisionsOf(box)).toEqual(['r1 reverted', 'r2 reverted', 'r3']);
    await box.revert('S1', 'Still no');
    expect(filesOn(box)).toEqual(['S2.txt']);
  });

  test('that is itself reverted brings them back, to be reverted again', async () => {
    const { box, s1 } = await withRevisions();
    const revert = await box.revert('S1', 'No');
    box.onBranch(() => box.git('revert', '--no-edit', revert));
    await box.start();
    expect([(await box.landed('S1')).commit, await revisionsOf(box)]).toEqual([s1, ['r1', 'r2']]);
    await box.revert('S1', 'No after all');
    expect(filesOn(box)).toEqual(['S2.txt']);
  });

  test('of one revision by hand leaves the story done', async () => {
    const { box, r2 } = await withRevisions();
    box.onBranch(() => box.git('revert', '--no-edit', r2));
    box.commit('Move on');
    await box.start();
    expect([await box.states(), await revisionsOf(box)]).toEqual([
      ['S1', 'S2'],
      ['r1', 'r2 reverted'],
    ]);
    expect(box.ticked()).toEqual(['S1', 'S2']);
  });

  test('is refused if another story builds on a revision', async () => {
    const box = await TestRepository.started();
    await box.land('S1');
    await box.revise('S1', 'r1', { 'src/zebra.txt': 'zebra\n' });
    await box.land('S2', { 'src/zebra.txt': 'striped\n' });
    await expect(box.revert('S1', '')).rejects.toThrow('conflicts in src/zebra.txt');
  });
});

describe('on a base that moved', () => {
  test('revisions are replayed, or left out with their story', async () => {
    const { box } = await withRevisions();
    box.commit('Move on');
    await box.start();
    expect(await revisionsOf(box)).toEqual(['r1', 'r2']);
    box.commit('Clash', { 'src/S1.txt': 'mine\n' });
    expect((await box.start()).commit).toBe(box.id('main'));
  });

  test("one that conflicts takes the later ones along, but not the story's dependants", async () => {
    const { box } = await withRevisions();
    box.commit('Clash', { 'src/zebra.txt': 'mine\n' });
    expect((await box.start()).notices.at(-1)).toMatch('it needs an earlier revision of S1');
    expect([await box.states(), await revisionsOf(box)]).toEqual([['S1', 'S2'], []]);
  });

  test('one whose story the base has reverted is left out', async () => {
    const box = await TestRepository.started();
    const s1 = await box.land('S1');
    box.git('merge', '--ff-only', BRANCH);
    await box.start();
    await box.revise('S1', 'r1', { 'src/zebra.txt': 'zebra\n' });
    box.git('revert', '--no-edit', s1);
    expect((await box.start()).commit).toBe(box.id('main'));
  });

  const squash = (box: TestRepository) => box.git('merge', '--squash', BRANCH);
  test.each<[string, (box: TestRepository) => unknown]>([
    ['a rebase', (box) => box.git('cherry-pick', `main..${BRANCH}`)],
    ['a squash with the trailers', (box) => [squash(box), box.git('commit', '--no-edit')]],
    ['a squash without them', (box) => [squash(box), box.commit('All')]],
  ])('those that it took by %s are accepted, and go with a revert', async (_, take) => {
    const { box } = await withRevisions();
    box.commit('Meanwhile', { other: 'x' });
    take(box);
    await box.revise('S1', 'r3', { 'src/late.txt': 'late\n' });
    await box.start();
    expect(await revisionsOf(box)).toEqual(['r1 accepted', 'r2 accepted', 'r3']);
    await box.revert('S1', '');
    expect(filesOn(box)).toEqual(['S2.txt']);
  });
});
