import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { writeJson } from '../../src/system/files.ts';
import { projectOf, repositoryFolder } from '../../src/system/home-layout.ts';
import { projectFor, readProject, rememberProject } from '../../src/system/projects.ts';
import { locateCheckout } from '../../src/system/repository-id.ts';

const BRANCH = 'tidemill/main';
let top: string;
const at = (name: string) => path.join(top, name);
const git = (name: string, ...args: string[]) =>
  execFileSync('git', ['-C', at(name), '-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
    stdio: 'pipe',
  });

function create(name: string) {
  git('.', 'init', '--quiet', name);
  git(name, 'commit', '--quiet', '--allow-empty', '--message=Start');
}

const find = async (name: string) => projectFor(at('home'), (await locateCheckout(at(name)))!, BRANCH);
const run = async (name: string) => rememberProject(await find(name));

beforeEach(() => {
  top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-projects-')));
  create('shop');
});
afterEach(() => fs.rmSync(top, { recursive: true, force: true }));

test('all worktrees of a repository have one project and one clone, also when they start at once', async () => {
  git('shop', 'worktree', 'add', '--quiet', at('hotfix'));
  const [main, linked] = await Promise.all([run('shop'), run('hotfix')]);
  expect(linked).toMatchObject({
    workflowId: main.workflowId,
    repository: main.repository,
    root: at('hotfix'),
  });
  expect(repositoryFolder(linked)).toBe(repositoryFolder(main));
});

test('a repository that has moved keeps its project, and the home learns where it is', async () => {
  const before = await run('shop');
  fs.renameSync(at('shop'), at('store'));
  const after = await find('store');
  expect(after.workflowId).toBe(before.workflowId);
  expect(repositoryFolder(after)).toBe(repositoryFolder(before));
  expect(await readProject(before.folder)).toMatchObject({
    root: at('store'),
    repository: { gitDir: at('store/.git') },
  });
});

test('a move that leaves a link behind is no copy', async () => {
  const before = await run('shop');
  fs.renameSync(at('shop'), at('store'));
  fs.symlinkSync(at('store'), at('shop'));
  expect((await find('store')).workflowId).toBe(before.workflowId);
});

test('a copy gets a project of its own, and keeps it once the original is gone', async () => {
  const original = await run('shop');
  fs.cpSync(at('shop'), at('copy'), { recursive: true });
  const copy = await run('copy');
  expect(copy.workflowId).not.toBe(original.workflowId);
  expect(await find('shop')).toEqual(original);
  fs.rmSync(at('shop'), { recursive: true });
  expect(await find('copy')).toEqual(copy);
});

test('another repository at the old path takes nothing from the one that moved', async () => {
  const original = await run('shop');
  fs.renameSync(at('shop'), at('store'));
  create('shop');
  expect((await run('shop')).workflowId).not.toBe(original.workflowId);
  expect((await find('store')).workflowId).toBe(original.workflowId);
});

test("the first release's project is found under another host name, and from another worktree", async () => {
  const stored = {
    ...projectOf(at('home'), at('shop'), BRANCH),
    workflowId: 'old:main',
    folder: at('home/projects/old'),
  };
  await writeJson(path.join(stored.folder, 'project.json'), stored);
  git('shop', 'worktree', 'add', '--quiet', at('hotfix'));
  expect(await find('shop')).toEqual(stored);
  const linked = await run('hotfix');
  expect(linked.workflowId).toBe('old:main');
  expect(repositoryFolder(linked)).toBe(repositoryFolder(stored));
});
