import fs from 'node:fs';
import path from 'node:path';
import { addRevision } from '../../src/repository/records/revisions.ts';
import { BRANCH, storyText } from '../repository/git/test-repository.ts';
import { accept as run, addRemote, projectWith } from './project.ts';

test('it fast-forwards, and keeps staged, unstaged and untracked edits', async () => {
  const { box, dir } = await projectWith(['S1', 'S2']);
  box.write({ 'README.md': 'staged\n' });
  box.git('add', '-A');
  box.write({ 'README.md': 'unstaged\r\n', 'src/new': 'untracked' });
  const edits = () => [
    box.git('status', '--porcelain', '-uall'),
    box.git('show', ':README.md'),
    box.read('README.md'),
  ];
  const before = edits();

  expect(await run({ dir })).toEqual({ code: 0, text: 'Accepted S1, S2 into main.\n' });
  expect([box.id('main'), box.read('src/S2.txt'), edits()]).toEqual([box.id(), 'S2\n', before]);
  expect((await run({ dir })).text).toMatch('Nothing to accept');
});

test('it names every file that it would overwrite, ignored ones too', async () => {
  const { box, dir } = await projectWith([], { '.gitignore': '*.local\n' });
  await box.land('S1', {
    'README.md': 'theirs',
    'a.local': 'theirs',
    new: 'theirs',
    'lib/code': 'theirs',
    out: 'theirs',
  });
  const mine = { 'README.md': 'mine', 'a.local': 'mine', new: 'mine', lib: 'mine', 'out/b.local': 'mine' };
  box.write(mine);
  const head = box.id('main');
  await expect(run({ dir })).rejects.toThrow(/README.md\n {2}a.local\n {2}lib\n {2}new\n {2}out\/b.local\n/);
  expect([box.id('main'), ...Object.keys(mine).map((file) => box.read(file))]).toEqual([
    head,
    ...Object.values(mine),
  ]);
});

test("the backlog keeps the user's committed, staged and unstaged text, and gets its ticks by id", async () => {
  const { box, dir } = await projectWith(['S1', 'S2']);
  const committed = storyText('S0') + storyText('S2', '\nA note.\n') + storyText('S1');
  box.commit('Reorder', { 'BACKLOG.md': committed });
  box.write({ 'BACKLOG.md': committed + storyText('S4') });
  box.git('add', '-A');
  box.write({ 'BACKLOG.md': committed + storyText('S4') + storyText('S5') });

  expect((await run({ dir })).code).toBe(0);
  const ticked =
    storyText('S0') + (storyText('S2', '\nA note.\n') + storyText('S1')).replaceAll('todo', 'done');
  expect(box.git('show', 'main:BACKLOG.md')).toBe(ticked.trimEnd());
  expect(box.git('show', ':BACKLOG.md')).toBe((ticked + storyText('S4')).trimEnd());
  expect(box.read('BACKLOG.md')).toBe(ticked + storyText('S4') + storyText('S5'));
});

test('on a branch that moved, the pinned checks decide', async () => {
  const { box, dir } = await projectWith(['S1']);
  const head = box.commit('Break it', { broken: '', 'tidemill.yaml': '{ agent: claude, checks: ["true"] }' });
  expect(await run({ dir })).toEqual({ code: 1, text: expect.stringContaining('it broke') });
  expect([box.id('main'), box.git('status', '--porcelain')]).toEqual([head, '']);

  const mended = box.commit('Mend it', { broken: null });
  expect((await run({ dir })).code).toBe(0);
  expect([box.id('main~'), box.git('status', '--porcelain')]).toEqual([mended, '']);
});

test('named stories come with their dependencies, and the rest can follow', async () => {
  const backlog =
    storyText('S1') + storyText('S2') + storyText('S3', '- **Dependencies:** S2\n') + storyText('S4');
  const { box, dir } = await projectWith(['S1', 'S2', 'S3'], { 'BACKLOG.md': backlog });
  await expect(run({ dir, stories: ['S4'] })).rejects.toThrow('S4 has not landed');
  await run({ dir, stories: ['S3'] });
  expect([box.ticked('main'), fs.readdirSync(path.join(dir, 'src'))]).toEqual([
    ['S2', 'S3'],
    ['S2.txt', 'S3.txt'],
  ]);
  expect((await run({ dir })).text).toMatch('Accepted S1 into');
  expect((await box.start()).commit).toBe(box.id('main'));
});

test('a conflict, or no branch to accept into, is refused', async () => {
  const { box, dir } = await projectWith(['S1']);
  box.commit('Clash', { 'src/S1.txt': 'mine' });
  await expect(run({ dir })).rejects.toThrow('conflicts in src/S1.txt');
  box.git('checkout', '-q', BRANCH);
  await expect(run({ dir })).rejects.toThrow('No branch of yours');
});

test('it leaves out what Tidemill did not prove, and finishes after a kill, with no home', async () => {
  const { box, dir, project } = await projectWith(['S1']);
  const proven = box.id();
  box.onBranch(() => box.commit('Sneaked in', { sneaked: '' }));
  box.git('read-tree', '-m', '-u', 'main', proven);
  fs.rmSync(project.home, { recursive: true });
  expect(await run({ dir })).toEqual({ code: 0, text: expect.stringContaining('has not proven') });
  expect([box.id('main'), box.git('status', '--porcelain')]).toEqual([proven, '']);
});

describe('publishing', () => {
  const { PATH } = process.env;
  afterEach(() => (process.env.PATH = PATH));

  function writeScript(file: string, body: string) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }

  test('a branch that grew keeps its name, and one that was replayed gets another', async () => {
    const { box, dir } = await projectWith(['S1']);
    await expect(run({ dir, push: true })).rejects.toThrow('no remote');
    const { branches } = addRemote(box);
    const head = box.id('main');
    await run({ dir, push: true });
    const grown = await box.land('S2');
    await run({ dir, push: true });
    expect([box.id('main'), ...branches()]).toEqual([
      head,
      expect.stringMatching(`^${BRANCH}-\\w{8} ${grown}$`),
    ]);

    box.commit('Move on');
    await box.start();
    await run({ dir, push: true });
    expect(branches()).toHaveLength(2);
  });

  test('a refused push stops it, and a pull request follows one that went through', async () => {
    const { box, dir } = await projectWith(['S1', 'S2']);
    const { remote, branches } = addRemote(box);
    const recorded = path.join(box.top, 'arguments');
    writeScript(
      path.join(box.top, 'bin/gh'),
      `printf '%s\\0' "$@" > '${recorded}'; echo address-of-the-request`,
    );
    process.env.PATH = `${path.join(box.top, 'bin')}:${PATH}`;

    const hook = path.join(remote, 'hooks/pre-receive');
    writeScript(hook, 'echo "Not today"; exit 1');
    await expect(run({ dir, pr: true })).rejects.toThrow(/refused:[^]*Not today[^]*Nothing was forced/);
    expect(fs.existsSync(recorded)).toBe(false);

    fs.rmSync(hook);
    expect((await run({ dir, stories: ['S2'], pr: true })).text).toMatch('address-of-the-request');
    const [name, commit] = branches()[0]!.split(' ');
    expect(box.ticked(commit)).toEqual(['S2']);
    expect(fs.readFileSync(recorded, 'utf8').split('\0')).toEqual([
      ...['pr', 'create', '--base', 'main', '--head', name, '--title', 'S2: Story S2'],
      ...['--body', expect.stringContaining('## S2: '), ''],
    ]);
  });

  test('a pull request has a story with its revisions, and the words that asked for them', async () => {
    const { box, dir } = await projectWith(['S1', 'S2']);
    addRemote(box);
    const recorded = path.join(box.top, 'arguments');
    writeScript(path.join(box.top, 'bin/gh'), `printf '%s\\0' "$@" > '${recorded}'`);
    process.env.PATH = `${path.join(box.top, 'bin')}:${PATH}`;
    await addRevision(box.repository.records, BRANCH, await box.story('S1'), {
      id: 'r1',
      text: 'Add a zebra',
    });
    await box.revise('S1', 'r1', { 'src/S1.txt': 'zebra\n' });
    const sent = () => fs.readFileSync(recorded, 'utf8').split('\0').slice(-4, -1);

    await run({ dir, stories: ['S1'], pr: true });
    expect(sent()).toEqual([
      'S1: Story S1',
      '--body',
      'This brings in S1, a revision of S1.\n\n## S1: Story S1\n\nDid it\n\n### S1: Story S1 (revised)\n\nAsked for: Add a zebra\n\nChanged it',
    ]);
    await run({ dir, pr: true });
    expect(sent()[0]).toBe('2 stories: S1, S2');
  });
});
