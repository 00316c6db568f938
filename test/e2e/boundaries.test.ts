import { useProjects } from '../support/home.ts';
import { serverOf, signal, workerOf } from '../support/processes.ts';
import { type Project, stories } from '../support/project.ts';
import { arm, around, GIT_EFFECTS, TRAPPED } from '../support/traps.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

/** Runs one story, and kills at each trap. The attached command has to get over that alone. */
async function survive(traps: string[], victim: (project: Project, trapped: number) => unknown) {
  const project = newProject({ ...TRAPPED, backlog: stories(1) });
  arm(project, traps);
  const kills = traps.map(async (trap) => {
    await victim(project, await project.flag(trap));
    project.raise(`${trap}.over`);
  });
  const [{ stories: rows, usage }] = await Promise.all([project.run(), ...kills]);

  expect(rows).toMatchObject([{ state: 'landed', attempts: 1 }]);
  expect(project.landed()).toEqual(['S1']);
  expect(project.landedFile('src/S1.txt')).toBe('S1\n');
  expect(project.calls()).toEqual(['S1 plan', 'S1 implement', 'S1 qa', '1 review']);
  expect(usage.calls).toBe(4);
  expect(project.git('for-each-ref', 'refs/tidemill/**/work/*', 'refs/tidemill/**/set-aside/**')).toBe('');
}

const killWorker = async (project: Project) => signal(await until('a worker', () => workerOf(project)));

test('promise 2: exactly once', async () => {
  const traps = [
    ...around([...GIT_EFFECTS, 'implement']),
    'after-plan',
    'during-check',
    'after-qa',
    'after-review',
  ];
  // After each kill Temporal waits some seconds for a heartbeat, so three repositories share the kills, and a server.
  const shares = [0, 1, 2].map((share) => traps.filter((_, index) => index % 3 === share));
  await Promise.all(shares.map((share) => survive(share, killWorker)));
});

test('git is killed before and after each of its effects', async () => {
  await survive(around(GIT_EFFECTS), (_, git) => signal(git));
});

test('the server is killed as the agent ends, and with the worker once the branch has moved', async () => {
  let kills = 0;
  await survive(['after-implement', 'after-move'], async (project) => {
    signal(await until('a server', () => serverOf(project.home)));
    if (++kills === 2) await killWorker(project);
  });
});
