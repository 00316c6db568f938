import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { loadBacklog, tickable, tickStory } from '../../../src/backlog/index.ts';
import type { FiledStory } from '../../../src/domain/story.ts';
import { openRepository } from '../../../src/repository/git/index.ts';
import { listLanded } from '../../../src/repository/git/landed-stories.ts';
import { advanceBranch, resetBranch } from '../../../src/repository/git/move-branch.ts';
import { stack } from '../../../src/repository/git/stack-stories.ts';
import { startPoints } from '../../../src/repository/git/start-points.ts';
import type { Candidate, Repository } from '../../../src/repository/git/types.ts';
import { undo } from '../../../src/repository/git/undo-story.ts';

export const BRANCH = 'tidemill/main';
export type Files = Record<string, string | Buffer | null>;

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

export function storyText(id: string, extra = '') {
  return `## ${id} — Story ${id}\n\n- **Status:** todo\n${extra}\n`;
}

export function scratchFolder() {
  folders.push(fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-git-'))));
  return folders.at(-1)!;
}

export function gitIn(cwd: string, ...args: string[]) {
  return execFileSync('git', args, { cwd, env: process.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** A user's repository with a backlog of S1 to S3, and the steps of a run taken by hand. */
export class TestRepository {
  readonly top = scratchFolder();
  root = path.join(this.top, 'my: repo');
  folder = path.join(this.top, 'private');
  repository!: Repository;

  constructor(files: Files = {}, initArgs: string[] = []) {
    fs.mkdirSync(this.root);
    this.git('init', '-q', '-b', 'main', '--template=', ...initArgs);
    this.identify();
    const backlog = ['S1', 'S2', 'S3'].map((id) => storyText(id)).join('');
    this.commit('Start', { 'README.md': 'one\ntwo\nthree\n', 'BACKLOG.md': backlog, ...files });
  }

  static async started(files?: Files, initArgs?: string[]) {
    const sandbox = new TestRepository(files, initArgs);
    await sandbox.start();
    return sandbox;
  }

  identify() {
    this.git('config', 'user.name', 'Test');
    this.git('config', 'user.email', 'test@example.com');
    this.git('config', 'commit.gpgSign', 'false');
  }

  git(...args: string[]) {
    return gitIn(this.root, ...args);
  }

  id(name = BRANCH) {
    return this.git('rev-parse', name);
  }

  read(file: string) {
    return fs.readFileSync(path.join(this.root, file), 'utf8');
  }

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) fs.rmSync(file);
      else fs.writeFileSync(file, content);
    }
  }

  commit(message: string, files: Files = {}) {
    this.write(files);
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this.id('HEAD');
  }

  /** Does something by hand with the integration branch checked out. */
  onBranch(act: () => unknown) {
    this.git('checkout', '-q', BRANCH);
    act();
    this.git('checkout', '-q', 'main');
    return this.id();
  }

  ownRefs(part = '') {
    const refs = this.git('for-each-ref', '--format=%(refname)', 'refs/tidemill/').split('\n');
    return refs.filter((ref) => ref && ref.includes(part));
  }

  /** The ids of the stories that a commit's backlog marks done. */
  ticked(commit = BRANCH) {
    const sections = this.git('show', `${commit}:BACKLOG.md`).split('## ');
    return sections.filter((text) => text.includes('done')).map((text) => text.split(' ')[0]);
  }

  backlog() {
    return loadBacklog({ root: this.root, file: path.join(this.root, 'BACKLOG.md') });
  }

  async story(id: string): Promise<FiledStory> {
    return { ...(await this.backlog()).stories.find((story) => story.id === id)!, backlog: 'BACKLOG.md' };
  }

  async open(branch = BRANCH) {
    return (this.repository = await openRepository(this.root, this.folder, branch));
  }

  async stack(onto: string, candidates: Candidate[], { sign }: { sign: boolean }) {
    const backlog = await this.backlog();
    return stack(this.repository, onto, candidates, {
      commitMessage: '{id}: {title}\n\n{summary}',
      tick: (story, done, read) => tickStory({ backlog, story, done, read }),
      sign,
    });
  }

  async starts() {
    return startPoints(await this.open(), this.id('main'), tickable(await this.backlog(), true));
  }

  /** Opens a run on the first start that is offered. */
  async start() {
    const [start] = await this.starts();
    await resetBranch(this.repository, start!.commit);
    return start!;
  }

  async work(files: Files, base = this.id()) {
    const { commits } = this.repository;
    const contents = Object.entries(files).map(
      ([name, text]) => [name, text === null ? null : Buffer.from(text)] as const,
    );
    return {
      base,
      commit: await commits.commit(await commits.overlay(base, new Map(contents)), base, 'Work'),
    };
  }

  async stacked(id: string, files: Files = { [`src/${id}.txt`]: `${id}\n` }, summary = 'Did it') {
    const candidate = { story: await this.story(id), work: await this.work(files), summary };
    const [result] = await this.stack(this.id(), [candidate], { sign: true });
    if (result?.kind !== 'stacked') throw new Error(`${id} is in conflict`);
    return result.commit;
  }

  async land(id: string, files?: Files) {
    const commit = await this.stacked(id, files);
    await advanceBranch(this.repository, this.id(), commit, [await this.story(id)]);
    return commit;
  }

  async revise(id: string, revision: string, files: Files) {
    const story = { ...(await this.story(id)), revision: { id: revision, text: 'Change it' } };
    const candidate = { story, work: await this.work(files), summary: 'Changed it' };
    const [result] = await this.stack(this.id(), [candidate], { sign: true });
    if (result?.kind !== 'stacked') throw new Error(`The revision of ${id} is in conflict`);
    await advanceBranch(this.repository, this.id(), result.commit, [story]);
    return result.commit;
  }

  async landed(id: string) {
    return (await listLanded(this.repository, this.id(), this.id('main'))).find((story) => story.id === id)!;
  }

  async revert(id: string, summary: string) {
    const landed = await this.landed(id);
    const undone = await undo(this.repository, landed, this.id(), ['BACKLOG.md']);
    if (undone.kind === 'conflict') throw new Error(`The revert conflicts in ${undone.files.join()}`);
    const candidate = {
      story: await this.story(id),
      work: undone.work,
      summary,
      reverts: landed.commit,
    };
    const [result] = await this.stack(this.id(), [candidate], { sign: true });
    if (result?.kind !== 'stacked') throw new Error(`The revert of ${id} is in conflict`);
    await advanceBranch(this.repository, this.id(), result.commit, []);
    return result.commit;
  }

  /** Such as `['S1 accepted', 'S2 reverted', 'S3']`. */
  async states() {
    const stories = await listLanded(this.repository, this.id(), this.id('main'));
    return stories.map(
      ({ id, accepted, reverted }) => id + (reverted ? ' reverted' : accepted ? ' accepted' : ''),
    );
  }
}
