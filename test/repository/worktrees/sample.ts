import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Settings } from '../../../src/domain/settings.ts';
import { interruptJobs } from '../../../src/jobs/index.ts';
import { openRepository } from '../../../src/repository/git/index.ts';
import { openWorktrees } from '../../../src/repository/worktrees/index.ts';
import type { CheckCommand, CheckRequest } from '../../../src/repository/worktrees/types.ts';
import { removeDespiteModes } from '../../../src/system/files.ts';

const GIT_ENV = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'Sample',
  GIT_AUTHOR_EMAIL: 'sample@example.com',
  GIT_COMMITTER_NAME: 'Sample',
  GIT_COMMITTER_EMAIL: 'sample@example.com',
};

const folders: string[] = [];
afterEach(async () => {
  for (const folder of folders.splice(0)) {
    await interruptJobs(folder);
    await removeDespiteModes(folder);
  }
});

export function sh(cwd: string, script: string) {
  const env = { ...process.env, ...GIT_ENV };
  return execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** A command that notes its start, and then waits for `sample.open(gate)`. */
export const gated = (note: string, gate: string) =>
  `echo ${note} >> "$NOTES/log"; until [ -e "$NOTES/${gate}" ]; do sleep 0.02; done`;

export const noting = (note: string) => `echo ${note} >> "$NOTES/log"`;

/** A repository with one commit, made by `script`, in a folder whose name has a space. */
export async function sampleProject(script = '', overrides: Partial<Settings> = {}) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'tidemill worktrees ')));
  folders.push(top);
  const [root, home, notes] = ['checkout', 'home', 'notes'].map((name) => path.join(top, name));
  for (const each of [root, home, notes]) fs.mkdirSync(each);
  sh(root, `git init -qb main; echo one > a.txt\n${script}\ngit add -A; git commit -qm first`);

  const folder = path.join(home, 'repository');
  const repository = await openRepository(root, folder, 'tidemill/main');
  const settings = {
    setup: [],
    teardown: [],
    copy: [],
    checkConcurrency: 2,
    timeouts: { setup: 60_000 },
    limits: { logBytes: 1_000_000 },
    ...overrides,
  } as Settings;
  const environment = { PATH: process.env.PATH!, NOTES: notes };
  const options = {
    home,
    folder,
    repository,
    settings,
    environment,
    toolFiles: ['.agent/**'],
    serverAddresses: async () => [],
  };
  const worktrees = openWorktrees(options);
  const base = sh(root, 'git rev-parse HEAD');
  let scopes = 0;
  const scope = (signal = new AbortController().signal) => ({
    folder: path.join(home, 'steps', String(++scopes)),
    tries: 0,
    signal,
  });

  return {
    ...options,
    root,
    worktrees,
    base,
    scope,
    log: () => sh(notes, 'cat log 2>/dev/null || true').split('\n').filter(Boolean),
    note: (name: string) => sh(notes, `cat ${name}`),
    open: (gate: string) => fs.writeFileSync(path.join(notes, gate), ''),
    filesOf: (tree: string) => sh(repository.clone.gitDir, `git ls-tree -r --name-only ${tree}`).split('\n'),
    async commit(files: Record<string, string>) {
      const contents = new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]));
      return repository.commits.commit(await repository.commits.overlay(base, contents), base, 'change');
    },
    async prepared(holder = 'run/story', commit = base) {
      const worktree = await worktrees.lease(holder);
      await worktree.prepare(commit, base, scope());
      return worktree;
    },
    request(checks: (string | Partial<CheckCommand>)[], rest: Partial<CheckRequest> = {}): CheckRequest {
      const defaults = { run: 'true', timeout: 60_000, retries: 0, exclusive: false, artefacts: [] };
      const commands = checks.map((each) => ({
        ...defaults,
        ...(typeof each === 'string' ? { run: each } : each),
      }));
      return {
        holder: 'run/story',
        scope: scope(),
        lane: 'story',
        commit: base,
        base,
        checks: commands,
        ...rest,
      };
    },
  };
}
