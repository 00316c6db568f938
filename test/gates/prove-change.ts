import { execa } from 'execa';
import { mkdtemp, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Settings } from '../../src/domain/settings.ts';
import { newStory, type Story } from '../../src/domain/story.ts';
import type { ProofRequest } from '../../src/gates/gate-input.ts';
import { writeAtomically } from '../../src/system/files.ts';
import { need } from '../support/needs.ts';
import { openProver } from '../support/prover.ts';
import { loadSettings } from '../support/settings.ts';
import { linkNodeModules } from '../support/test-runners.ts';
import { type Case, PRELUDE } from './cases/index.ts';

export interface Scene extends Partial<Omit<Case, 'story'>> {
  script: string;
  story?: Partial<Story>;
  settings?: Partial<Settings>;
  request?: Partial<ProofRequest>;
  /** Whether the checks count as having passed on the base, so that a red one is tried there too. */
  baseIsProven?: boolean;
  /** As in a run: the checks have really run on the base, and are retried once. Whole runs then go side by side. */
  afterBase?: boolean;
  /** Scripts for the story's first version and for what landed meanwhile. `script` then resolves on the latter. */
  conflict?: { earlier: string; landed: string };
}

/** Makes a change in a repository of its own, and proves the result. `runs` names each run of commands, and `read` has the files with untested lines. */
export async function proveChange(scene: Scene) {
  need('perl', ...(scene.needs ?? []));
  const home = await realpath(await mkdtemp(path.join(tmpdir(), 'tidemill-gates-')));
  try {
    return await proveIn(home, scene);
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function proveIn(home: string, scene: Scene) {
  const root = path.join(home, 'checkout');
  const checks = (scene.checks ?? []).map((run, index) => ({
    run,
    retries: scene.afterBase ? 1 : 0,
    ...(index === 0 && { forFiles: scene.forFiles, results: scene.results }),
  }));
  const setup = scene.install ? [await linkNodeModules(scene.install)] : [];
  const files = { ...scene.files, 'tidemill.yaml': JSON.stringify({ agent: 'claude', checks, setup }) };
  for (const [name, text] of Object.entries(files)) await writeAtomically(path.join(root, name), text);
  const settings = { ...(await loadSettings(root)), ...scene.settings };

  const start = await commitAfter(root, 'git init -q');
  const earlier = scene.conflict && (await commitAfter(root, scene.conflict.earlier));
  const base = scene.conflict
    ? await commitAfter(root, `git checkout -q -b landed ${start}\n${scene.conflict.landed}`)
    : start;
  const commit = await commitAfter(root, scene.script);

  const { runs, runnerOn, proveWork } = await openProver(home, root, settings);
  const runner = runnerOn(base, (scene.baseIsProven ?? scene.afterBase) ? settings.checks : []);
  if (scene.afterBase) await runner.check('base', { commit: base, checks: settings.checks });
  const proof = await proveWork({ base, commit }, runner, {
    story: newStory({ id: 'S1', title: 'A story', hash: 'hash', ...scene.story }),
    changesTests: scene.changesTests ?? [],
    beforeConflict: earlier ? { base: start, commit: earlier } : undefined,
    ...scene.request,
  });
  const untestedFiles = (proof.untested ?? []).map(async ({ file }) => [
    file,
    await readFile(path.join(root, file), 'utf8'),
  ]);
  return { ...proof, runs, settings, read: Object.fromEntries(await Promise.all(untestedFiles)) };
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
