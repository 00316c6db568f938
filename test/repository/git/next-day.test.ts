import fs from 'node:fs';
import { listLanded } from '../../../src/repository/git/landed-stories.ts';
import { advanceBranch, resetBranch } from '../../../src/repository/git/move-branch.ts';
import { startPoints } from '../../../src/repository/git/start-points.ts';
import { BRANCH, storyText, TestRepository } from './test-repository.ts';

async function withTwoLanded() {
  const box = await TestRepository.started();
  return { box, s1: await box.land('S1'), s2: await box.land('S2') };
}

const filesOn = (box: TestRepository) => box.git('ls-tree', '--name-only', `${BRANCH}:src`).split('\n');

describe('a base that moved', () => {
  test('gets the stories replayed and ticked by id, and the old tip is kept', async () => {
    const { box, s2 } = await withTwoLanded();
    const reworded = storyText('S2', '\nOther work.\n');
    const base = box.commit('Reorder', { 'BACKLOG.md': storyText('S3') + reworded + storyText('S1') });
    expect((await box.starts()).map(({ commit }) => commit)).toEqual([expect.any(String), base]);
    expect((await box.start()).notices).toEqual(["Replayed on today's base: S1, S2."]);
    expect(box.id(`${BRANCH}~2`)).toBe(base);
    expect(box.ticked()).toEqual(['S1']);
    expect(box.ownRefs('/former/').map((ref) => box.id(ref))).toEqual([s2]);
  });

  test('loses a story that no longer applies, and its dependants', async () => {
    const box = await TestRepository.started({
      'BACKLOG.md': storyText('S1') + storyText('S2', '- **Dependencies:** S1\n') + storyText('S3'),
    });
    for (const id of ['S1', 'S2', 'S3']) await box.land(id);
    box.commit('Clash', { 'src/S1.txt': 'mine\n' });
    expect((await box.start()).notices.join('\n')).toMatch(
      /Left out S1: .*src\/S1.txt.*\nLeft out S2: it needs S1/,
    );
    expect(await box.states()).toEqual(['S3']);
  });

  test('loses a story that was split if it loses one of the parts', async () => {
    const box = await TestRepository.started();
    const part = { ...(await box.story('S1')), id: 'S1.a', hash: 'abc', backlog: 'BACKLOG.md (part)' };
    const candidate = { story: part, work: await box.work({ shared: 'theirs\n' }), summary: '' };
    const [stacked] = await box.stack(box.id(), [candidate], { sign: false });
    await advanceBranch(box.repository, box.id(), stacked.commit, [part]);
    await box.land('S1', {});
    box.commit('Clash', { shared: 'mine\n' });
    expect((await box.start()).notices.at(-1)).toBe('Left out S1: it needs S1.a. It runs again.');
  });

  test('does not get back a commit that the user took out of it', async () => {
    const box = new TestRepository();
    box.commit('Oops', { secret: 'x' });
    await box.start();
    await box.land('S1');
    box.git('reset', '-q', '--hard', 'HEAD~');
    await box.start();
    expect(box.git('log', '--format=%s', BRANCH)).toBe('S1: Story S1\nStart');
  });
});

describe('stories that the base took', () => {
  const squash = (box: TestRepository) => box.git('merge', '--squash', BRANCH);
  const ways: Record<string, (box: TestRepository) => unknown> = {
    'a merge': (box) => box.git('merge', '--no-edit', BRANCH),
    'a rebase': (box) => box.git('cherry-pick', `main..${BRANCH}`),
    'a squash with the trailers': (box) => [squash(box), box.git('commit', '--no-edit')],
    'a squash with no ticks': (box) => [
      squash(box),
      box.git('checkout', 'HEAD', 'BACKLOG.md'),
      box.commit('All'),
    ],
    'a squash that was edited': (box) => [squash(box), box.commit('All', { 'src/S1.txt': 'better\n' })],
    'a squash, with the branch deleted': (box) => [
      squash(box),
      box.commit('All'),
      box.git('branch', '-D', BRANCH),
    ],
  };

  test.each(Object.entries(ways))('by %s stay accepted, and bring nothing back', async (_, take) => {
    const { box } = await withTwoLanded();
    box.commit('Meanwhile', { other: 'x' });
    take(box);
    const base = box.commit('Drop a file', { 'src/S1.txt': null });
    expect((await box.start()).commit).toBe(base);

    fs.rmSync(box.folder, { recursive: true });
    box.commit('Another day');
    await box.start();
    expect(await box.states()).toEqual(['S1 accepted', 'S2 accepted']);
  });

  test('are found where one rewrote another, and later ones are replayed', async () => {
    const box = await TestRepository.started();
    await box.land('S1', { 'README.md': 'one\n2\nthree\n', logo: Buffer.from([0, 1]) });
    await box.land('S2', { 'README.md': 'one\nII\nthree\n', logo: Buffer.from([0, 2]) });
    box.commit('Meanwhile', { 'README.md': 'zero\none\ntwo\nthree\n' });
    box.commit('By hand', { 'README.md': 'zero\none\nII\nthree\n', logo: Buffer.from([0, 2]) });
    await box.land('S3');
    expect((await box.start()).notices).toEqual([
      'Already in the base: S1, S2.',
      "Replayed on today's base: S3.",
    ]);
    expect(await box.states()).toEqual(['S1 accepted', 'S2 accepted', 'S3']);
  });

  test('are found again after a replay on a base from before it took them', async () => {
    const { box, s1 } = await withTwoLanded();
    const revision = await box.revise('S1', 'r1', { 'src/S1.txt': 'revised\n' });
    const olderBase = box.commit('Move on');
    box.commit('Move further');
    box.git('cherry-pick', s1, revision);
    expect(await box.states()).toEqual(['S1 accepted', 'S2']);
    const [older] = await startPoints(box.repository, olderBase);
    await resetBranch(box.repository, older.commit);
    expect((await box.start()).notices).toEqual([
      'Already in the base: S1, a revision of S1.',
      "Replayed on today's base: S2.",
    ]);
  });

  test('are not told by the number of ticks', async () => {
    const { box, s1 } = await withTwoLanded();
    box.git('cherry-pick', '-n', s1);
    box.commit('The first, and one by hand', {
      'BACKLOG.md': box.read('BACKLOG.md').replace(/todo(?![^]*todo)/, 'done'),
    });
    await box.start();
    expect(await box.states()).toEqual(['S1 accepted', 'S2']);
  });

  test('do not include the ones that it passed over', async () => {
    const { box, s2 } = await withTwoLanded();
    box.git('cherry-pick', '-n', s2);
    box.commit('Only the second');
    await box.start();
    expect(await box.states()).toEqual(['S2 accepted', 'S1']);
    expect(box.ticked()).toEqual(['S1', 'S2']);
  });
});

describe('reverts', () => {
  test('ours takes the story out and unticks it, until it lands again', async () => {
    const { box } = await withTwoLanded();
    await box.revert('S1', 'Too slow');
    expect([filesOn(box), box.ticked()]).toEqual([['S2.txt'], ['S2']]);
    box.commit('Move on');
    await box.start();
    expect((await listLanded(box.repository, box.id(), box.id('main')))[0]).toMatchObject({
      id: 'S1',
      reverted: { text: 'Too slow' },
    });
    await box.land('S1');
    expect(await box.states()).toEqual(['S2', 'S1']);
  });

  test('a plain one counts across replays, and so does its own revert', async () => {
    const { box, s1 } = await withTwoLanded();
    box.commit('Move on');
    await box.start();
    const revert = box.onBranch(() => box.git('revert', '--no-edit', s1));
    box.commit('And on');
    await box.start();
    expect([await box.states(), box.ticked()]).toEqual([['S1 reverted', 'S2'], ['S2']]);
    box.onBranch(() => box.commit(`Only words\n\nThis reverts commit ${revert}.`));
    expect((await box.start()).notices).toEqual([expect.stringContaining('set aside')]);
    box.onBranch(() => box.git('revert', '--no-edit', revert));
    await box.start();
    expect(await box.states()).toEqual(['S2', 'S1']);
  });

  test.each(['--squash', '--no-ff'])('of what was merged with %s reopens all of it', async (how) => {
    const { box } = await withTwoLanded();
    box.git('merge', how, '--no-commit', BRANCH);
    box.commit('Take it');
    box.git('revert', '--no-edit', '-m1', 'HEAD');
    await box.start();
    expect(await box.states()).toEqual(['S1 reverted', 'S2 reverted']);
    await box.land('S1');
    box.commit('Move on');
    await box.start();
    expect(await box.states()).toEqual(['S2 reverted', 'S1']);
  });

  test('one story can be taken out of a squash', async () => {
    const { box } = await withTwoLanded();
    box.git('merge', '--squash', BRANCH);
    box.git('commit', '--no-edit');
    await box.start();
    await box.revert('S1', '');
    expect([await box.states(), filesOn(box)]).toEqual([['S1 reverted', 'S2 accepted'], ['S2.txt']]);
  });
});

describe('a branch that someone else moved', () => {
  test('is offered first with a fix made by hand, then without it', async () => {
    const { box, s2 } = await withTwoLanded();
    const fixed = box.onBranch(() => box.commit('Fix', { fix: 'x' }));
    expect((await box.starts()).map(({ commit }) => commit)).toEqual([fixed, s2, box.id('main')]);
    expect(await resetBranch(box.repository, s2)).toEqual({
      kind: 'moved',
      setAside: box.ownRefs('/set-aside/')[0],
    });
  });

  const tickAll = (box: TestRepository) => ({ 'BACKLOG.md': box.read('BACKLOG.md').replace('todo', 'done') });
  test.each<[string, (box: TestRepository) => unknown]>([
    ['trailers', (box) => box.commit('Fake\n\nTidemill-Story: S3')],
    ['a tick', (box) => box.commit('Tick', tickAll(box))],
    [
      'a tick that claims to be a revert',
      (box) => box.commit(`Undo\n\nThis reverts commit ${box.id()}.`, tickAll(box)),
    ],
  ])('is not offered with %s', async (_, forge) => {
    const { box, s2 } = await withTwoLanded();
    box.onBranch(() => forge(box));
    expect(await box.start()).toEqual({ commit: s2, notices: [expect.stringContaining('set aside')] });
  });

  test.each([
    ['-D', [], []],
    ['-f', [`${BRANCH}~`], ['S1']],
  ])('by git branch %s loses stories, but keeps its old tip', async (flag, to, left) => {
    const { box, s2 } = await withTwoLanded();
    box.git('branch', flag, BRANCH, ...to);
    const { notices } = await box.start();
    expect(await box.states()).toEqual(left);
    expect(box.id(/refs\/\S+\w/.exec(notices[0]!)![0])).toBe(s2);
  });
});
