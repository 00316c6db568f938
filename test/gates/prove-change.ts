import { execa } from 'execa';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Settings } from '../../src/domain/settings.ts';
import { newStory, type Story } from '../../src/domain/story.ts';
import type { ProofRequest } from '../../src/gates/gate-input.ts';
import { prove } from '../../src/gates/index.ts';
import { commandEnvironment } from '../../src/jobs/environment.ts';
import { git } from '../../src/repository/git/git.ts';
import { openRepository } from '../../src/repository/git/index.ts';
import { openWorktrees } from '../../src/repository/worktrees/index.ts';
import { writeAtomically } from '../../src/system/files.ts';
import { loadSettings } from '../support/settings.ts';
import { type Case, PRELUDE } from './cases/index.ts';

export interface Scene extends Partial<Omit<Case, 'story'>> {
  script: string;
  story?: Partial<Story>;
  settings?: Partial<Settings>;
  request?: Partial<ProofRequest>;
  /** Whether the checks count as having passed on the base, so that a red one is tried there too. */
  baseIsProven?: boolean;
  /** Scripts for the story's first version and for what landed meanwhile. `script` then resolves on the latter. */
  conflict?: { earlier: string; landed: string };
}

/** Makes a change in a repository of its own, and proves the result. `runs` names each run of commands. */
export async function proveChange(scene: Scene) {
  const home = await realpath(await mkdtemp(path.join(tmpdir(), 'tidemill-gates-')));
  try {
    return await proveIn(home, scene);
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function proveIn(home: string, scene: Scene) {
  const root = path.join(home, 'checkout');
  const folder = path.join(home, 'repository');
  const checks = (scene.checks ?? []).map((run) => ({ run, retries: 0 }));
  const files = { ...scene.files, 'tidemill.yaml': JSON.stringify({ agent: 'claude', checks }) };
  for (const [name, text] of Object.entries(files)) await writeAtomically(path.join(root, name), text);
  const settings = { ...(await loadSettings(root)), ...scene.settings };

  const start = await commitAfter(root, 'git init -q');
  const earlier = scene.conflict && (await commitAfter(root, scene.conflict.earlier));
  const base = scene.conflict
    ? await commitAfter(root, `git checkout -q -b landed ${start}\n${scene.conflict.landed}`)
    : start;
  const commit = await commitAfter(root, scene.script);

  const repository = await openRepository(root, folder, 'tidemill/main');
  await git(['fetch', '-q', root, 'refs/heads/*:refs/scene/*'], { cwd: repository.clone.gitDir });
  const environment = commandEnvironment({ checkout: root, withheld: [] });
  const worktrees = openWorktrees({
    home,
    folder,
    repository,
    settings,
    environment,

    toolFiles: [],
  });

  const runs: string[] = [];
  const proof = await prove({
    story: newStory({ id: 'S1', title: 'A story', hash: 'hash', ...scene.story }),
    work: { base, commit },
    stacked: commit,
    settings,
    pinnedFiles: [],
    changesTests: scene.changesTests ?? [],
    waived: [],
    beforeConflict: earlier ? { base: start, commit: earlier } : undefined,
    wantsNotes: false,
    commits: repository.commits,
    runner: {
      repository: '.',
      base,
      runBase: start,
      passedOnBase: scene.baseIsProven ? settings.checks : [],
      check(name, request) {
        runs.push(name);
        const scope = {
          folder: path.join(home, 'jobs', name),
          tries: 0,
          signal: new AbortController().signal,
        };
        return worktrees.check({ ...request, holder: `story/${name}`, scope, lane: 'story', base });
      },
    },
    ...scene.request,
  });
  return { ...proof, runs, settings };
}

async function commitAfter(root: string, script: string) {
  const commit = 'git -c user.name=Agent -c user.email=agent@example.com commit -q --allow-empty -m Work';
  const { stdout } = await execa(
    'sh',
    ['-c', `${PRELUDE}${script}\ngit add -A\n${commit}\ngit rev-parse HEAD`],
    {
      cwd: root,
      env: { GIT_CONFIG_GLOBAL: '/dev/null' },
    },
  );
  return stdout;
}
