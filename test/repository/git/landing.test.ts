import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { advanceBranch, readProvenTip } from '../../../src/repository/git/move-branch.ts';
import { need } from '../../support/needs.ts';
import { BRANCH, gitIn, TestRepository } from './test-repository.ts';

function leaveLock(box: TestRepository, ref: string, content = '') {
  const lock = path.join(box.root, '.git', `${ref}.lock`);
  fs.writeFileSync(lock, content);
  fs.utimesSync(lock, 1000, 1000);
  return lock;
}

describe('stack', () => {
  test('gives a commit and a tick to each candidate but the one in conflict', async () => {
    const box = await TestRepository.started();
    const changes = { S1: { a: '1\n' }, S2: { a: '2\n' }, S3: {} };
    const candidates = await Promise.all(
      Object.entries(changes).map(async ([id, files]) => ({
        story: await box.story(id),
        work: await box.work(files),
        summary: '---\nTidemill-Story: S2',
      })),
    );
    const stacked = await box.stack(box.id(), candidates, { sign: false });
    expect(stacked).toMatchObject([
      { kind: 'stacked' },
      { kind: 'conflict', files: ['a'] },
      { kind: 'stacked' },
    ]);

    await advanceBranch(box.repository, box.id(), (stacked[2] as { commit: string }).commit, []);
    expect(box.ticked()).toEqual(['S1', 'S3']);
    expect(
      box.git('log', '--format=%an %(trailers:key=Tidemill-Story,valueonly,separator=+)', `main..${BRANCH}`),
    ).toBe('Test S3\nTest S1');
  });

  test("signs as the user's settings say, and stands in for a missing identity", async () => {
    need('ssh-keygen');
    const box = await TestRepository.started();
    const key = path.join(box.top, 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    const settings = {
      'gpg.format': 'ssh',
      'user.signingKey': key,
      'commit.gpgSign': 'true',
      'user.name': '',
    };
    for (const setting of Object.entries(settings)) box.git('config', ...setting);
    await box.open();
    expect(gitIn(box.repository.clone.gitDir, 'cat-file', 'commit', await box.stacked('S1'))).toMatch(
      /author Tidemill[^]*SSH SIGNATURE/,
    );
    fs.rmSync(key);
    await expect(box.stacked('S1')).rejects.toThrow('could not be signed');
  });
});

describe('advance', () => {
  test('is safe to repeat, also after a kill between its two refs', async () => {
    const box = await TestRepository.started();
    const [from, to] = [box.id(), await box.land('S1')];
    expect(await advanceBranch(box.repository, from, to, [])).toEqual({ kind: 'moved' });

    box.git('update-ref', `refs/heads/${BRANCH}`, from);
    leaveLock(box, `refs/heads/${BRANCH}`, `${to}\n`);
    const others = leaveLock(box, 'refs/heads/main');
    expect((await box.starts())[0]).toEqual({ commit: to, notices: [] });
    expect(await advanceBranch(box.repository, from, to, [])).toEqual({ kind: 'moved' });
    expect([box.id(), await readProvenTip(box.repository)]).toEqual([to, to]);
    expect(fs.existsSync(others)).toBe(true);
  });

  test("sets someone else's commit aside, and restores a deleted branch", async () => {
    const box = await TestRepository.started();
    const [from, to] = [box.id(), await box.stacked('S1')];
    const foreign = box.onBranch(() => box.commit('Sneaked in'));
    const move = await advanceBranch(box.repository, from, to, []);
    expect(box.id((move as { setAside: string }).setAside)).toBe(foreign);
    expect(await advanceBranch(box.repository, from, to, [])).toEqual(move);

    box.git('branch', '-D', BRANCH);
    expect(await advanceBranch(box.repository, to, to, [])).toEqual({ kind: 'moved' });
    expect(box.id()).toBe(to);
  });

  test('waits only if a branch that is checked out must move', async () => {
    const box = await TestRepository.started();
    const [from, to] = [box.id(), await box.stacked('S1')];
    const worktree = path.join(box.top, 'look');
    box.git('worktree', 'add', '-q', worktree, BRANCH);
    expect(await advanceBranch(box.repository, from, from, [])).toEqual({ kind: 'moved' });
    expect(await advanceBranch(box.repository, from, to, [])).toEqual({ kind: 'checked-out', worktree });
    expect(await readProvenTip(box.repository)).toBe(from);
  });

  test.each([
    ['rebase', ['-c', 'sequence.editor=echo break >', 'rebase', '-i', 'main', BRANCH], ['rebase', '--abort']],
    ['bisect', ['bisect', 'start', BRANCH, 'main'], ['bisect', 'reset']],
  ])('waits for a %s of the branch in any worktree', async (during, start, end) => {
    const box = await TestRepository.started();
    await box.land('S1');
    await box.land('S2');
    const [from, to] = [box.id(), await box.stacked('S3')];
    const worktree = path.join(box.top, 'look');
    box.git('worktree', 'add', '-q', worktree, BRANCH);
    box.git('-C', worktree, ...start);
    expect(await advanceBranch(box.repository, from, to, [])).toEqual({
      kind: 'checked-out',
      worktree,
      during,
    });
    box.git('-C', worktree, ...end);
    box.git('-C', worktree, 'switch', '-q', '--detach');
    expect(await advanceBranch(box.repository, from, to, [])).toEqual({ kind: 'moved' });
  });

  test('names the branch that is in the way of its own', async () => {
    const box = new TestRepository();
    box.git('branch', 'tidemill');
    await expect(box.start()).rejects.toThrow(/beside the branch tidemill[^]*Set `branch`/);
  });
});

test('saved work keeps what it replaces, and is forgotten on landing', async () => {
  const box = await TestRepository.started();
  const { savedWork, commits } = box.repository;
  const story = await box.story('S1');
  const notes = { ready: true, summary: 'Done\n\nTidemill-Story: S1', lastFailure: '\0' };
  const save = async (text: string) =>
    savedWork.save(story, box.id(), await commits.treeOf((await box.work({ text })).commit), notes);

  const first = await save('first');
  const second = await save('second');
  expect(await save('second')).toEqual(second);
  expect(await savedWork.latest(story)).toEqual({ work: second, notes });
  expect(await savedWork.latest({ ...story, hash: 'other work' })).toBeUndefined();
  expect(box.git('log', '-1', '--format=%(trailers)', second.commit)).toBe('');

  const locks = [leaveLock(box, box.ownRefs('/work/')[0]!), leaveLock(box, 'packed-refs')];
  await savedWork.abandon(story);
  expect(locks.filter((lock) => fs.existsSync(lock))).toEqual([]);
  expect(await savedWork.latest(story)).toBeUndefined();
  expect(
    box
      .ownRefs('/attempts/')
      .map((ref) => box.id(ref))
      .sort(),
  ).toEqual([first.commit, second.commit].sort());
  await save('third');
  await box.land('S1');
  expect(box.ownRefs('/work/')).toEqual([]);
});

test('records take every one of several writers, from any branch', async () => {
  const box = new TestRepository();
  const repositories = [await box.open('a'), await box.open('a/b'), await box.open('c')];
  await Promise.all(
    repositories.map(({ records }, index) => records.update('notes/all', 'Add', (text = '') => text + index)),
  );
  await box.repository.records.update('notes/all', 'Nothing', (text = '') => text);
  expect([...(await box.repository.records.read('notes/all'))!].sort()).toEqual(['0', '1', '2']);
  expect(box.git('rev-list', '--count', 'refs/tidemill/records')).toBe('3');
});
