// The gates on a real repository with real worktrees, but with no Temporal and no agent.
import path from 'node:path';
import type { Work } from '../../src/domain/code-change.ts';
import type { Settings } from '../../src/domain/settings.ts';
import { newStory } from '../../src/domain/story.ts';
import type { CheckRunner } from '../../src/gates/check-runner.ts';
import type { ProofRequest } from '../../src/gates/gate-input.ts';
import { prove } from '../../src/gates/index.ts';
import { commandEnvironment } from '../../src/jobs/environment.ts';
import { git } from '../../src/repository/git/git.ts';
import { openRepository } from '../../src/repository/git/index.ts';
import { openWorktrees } from '../../src/repository/worktrees/index.ts';

/** `runs` names each run of commands so far. */
export async function openProver(home: string, root: string, settings: Settings) {
  const folder = path.join(home, 'repository');
  const repository = await openRepository(root, folder, 'tidemill/main');
  await git(['fetch', '-q', '--update-shallow', root, 'refs/heads/*:refs/scene/*'], {
    cwd: repository.clone.gitDir,
  });
  const environment = commandEnvironment({ checkout: root, withheld: [] });
  const worktrees = openWorktrees({ home, folder, repository, settings, environment, toolFiles: [] });
  const runs: string[] = [];
  const scopeOf = (name: string) => ({
    folder: path.join(home, 'jobs', `${runs.length}-${name}`),
    tries: 0,
    signal: new AbortController().signal,
  });

  const runnerOn = (base: string, passedOnBase: Settings['checks']): CheckRunner => ({
    repository: '.',
    base,
    runBase: base,
    passedOnBase,
    check(name, request) {
      runs.push(name);
      return worktrees.check({
        ...request,
        holder: `story/${name}`,
        scope: scopeOf(name),
        lane: 'story',
        base,
      });
    },
  });
  const proveWork = (work: Work, runner: CheckRunner, request: Partial<ProofRequest>) =>
    prove({
      story: newStory({ id: 'S1', title: 'A story', hash: 'hash' }),
      work,
      stacked: work.commit,
      settings,
      pinnedFiles: [],
      changesTests: [],
      waived: [],
      wantsNotes: false,
      commits: repository.commits,
      runner,
      ...request,
    });
  return {
    commits: repository.commits,
    runs,
    runnerOn,
    proveWork,
    close: () => worktrees.tearDown(scopeOf('teardown')),
  };
}
