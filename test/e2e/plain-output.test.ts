// What a run and its logs say through a pipe.
import { attach } from '../support/attached.ts';
import { useProjects } from '../support/home.ts';
import { story } from '../support/project.ts';

const newProject = useProjects();

test('a run says what is to do, why attempts fail and that it diagnoses them, and its logs have the set-up', async () => {
  const project = newProject({
    backlog: story('S1'),
    settings: { steps: [], setup: ['echo installing'], checks: ['test ! -e broken'] },
    moves: {
      'S1 implement [12]': 'echo $n > broken',
      'S1 diagnose 1': 'wait_for seen',
      'S1 implement 3': 'rm -f broken; build',
    },
  });
  const run = attach(project);
  await run.says(
    /Running BACKLOG.md[^]*1 story to do\.[^]*S1 failed attempt 1: .*test ! -e broken[^]*S1 diagnosing/,
  );
  expect((await project.status()).stories).toMatchObject([{ state: 'planning' }]);
  project.raise('seen');
  await run.ends(0);
  expect((await project.tidemill(['logs', 'S1'])).stdout).toMatch(
    /^== set-up\n +\$ echo installing\n +installing\n== .* implement/,
  );
});
