// A team's day on a real Gitea, for what the first release could not store: issues, plans, probes, revisions, pull
// requests and a takeover. A saved sample is compared with this scenario, so it must go on doing all that it does.
import { makeRepository, startGitea } from '../support/gitea.ts';
import type { HostedRepository } from '../support/hosted-repository.ts';
import { pullRequests, tracker } from '../support/on-forge.ts';
import type { Project } from '../support/project.ts';
import { say } from '../support/replies.ts';
import type { Scenario } from './sample.ts';

export const ON_A_FORGE: Scenario = {
  file: 'forge-sample',
  options: {
    files: { '.gitignore': 'tidemill.yaml\n' },
    env: { TZ: 'UTC' },
    moves: {
      '1 qa 1': say({ criteria: [{ met: true, evidence: 'in the diff', probe: 'test -e src/1.txt' }] }),
      '2 implement *': 'echo half > half.txt; reply question "Which half?"',
    },
  },
  commands: ['stats --json', ...['1', '2', '4'].flatMap((id) => [`show ${id}`, `logs ${id}`])],
  async play(project) {
    const gitea = await startGitea();
    try {
      await playOn(await makeRepository(gitea, 'shop'), project);
    } finally {
      await gitea.stop();
    }
  },
};

/** Leaves issue 1 merged after a review's revision, 2 taken over, and 4 revised with its pull request open. */
async function playOn(forge: HostedRepository, project: Project) {
  Object.assign(project.env, forge.env);
  project.configure({
    forge: forge.location,
    tracker,
    pullRequests: pullRequests({ merge: 'approved', waitForCi: '0s' }),
    steps: ['plan', 'qa'],
    concurrency: 1,
  });
  project.git('remote', 'add', 'origin', forge.remote);
  project.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  await forge.seen('main');
  for (const title of ['Export', 'Import']) await forge.label(await forge.issue(title));

  await project.tidemill(['plan']);
  await project.run(1);
  const [{ number }] = await forge.pulls();
  await forge.review(number, { verdict: 'request-changes', body: 'Say it twice' });
  await project.run(0, '--story', '1');
  await forge.review(number, { verdict: 'approve' });
  await project.tidemill(['add', 'Print']);
  await project.run(0, '--story', '4');
  await project.tidemill(['revise', '4', 'Say it twice']);
  await project.tidemill(['takeover', '2']);
  // Its address has the token.
  project.git('remote', 'set-url', 'origin', `${forge.location.url}/${forge.location.repository}.git`);
}
