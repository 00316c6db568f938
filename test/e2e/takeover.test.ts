import fs from 'node:fs';
import { useProjects } from '../support/home.ts';
import { isAlive } from '../support/processes.ts';
import { type Project, stories, story } from '../support/project.ts';

const newProject = useProjects();
const CHECKS = ['! grep -rqs wrong src'];
const takeOver = async (project: Project, id: string) =>
  JSON.parse((await project.tidemill(['takeover', id, '--json'])).stdout).folder as string;

test('it ends the agent, keeps the run waiting, and proves what is handed back', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }),
    settings: { steps: ['qa'], asks: {}, checks: CHECKS },
    moves: { 'S1 implement 1': 'mkdir src; echo half > src/S1.txt; raise working; wait_for never' },
  });
  await project.detach();
  const agent = await project.flag('working');
  expect((await project.tidemill(['handback', 'S1'], 2)).stderr).toContain('S1 is not taken over');

  const folder = await takeOver(project, 'S1');
  expect(isAlive(agent)).toBe(false);
  fs.appendFileSync(`${folder}/src/S1.txt`, 'and the rest\n');
  expect(await takeOver(project, 'S1')).toBe(folder);
  await project.ask(({ kind }) => kind === 'takeover');

  await project.tidemill(['-C', `${folder}/src`, 'handback', 'S1', 'I wrote the rest']);
  expect((await project.ended()).run.exitCode).toBe(0);
  expect(project.landedFile('src/S1.txt')).toBe('half\nand the rest\n');
  expect(project.calls('S1')).toEqual(['S1 implement', 'S1 qa']);
  expect(project.prompt('S1', 'qa')).toContain('I wrote the rest');
  expect((await project.tidemill(['takeover', 'S1'], 2)).stderr).toContain('tidemill revise S1');
});

test('with no run, the hold outlasts a run and a clean-up, and red work goes back to an agent', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: [], checks: CHECKS },
    moves: { 'S1 implement 1': 'sed -i s/wrong/right/ src/S1.txt; reply ok Mended' },
  });
  expect((await project.tidemill(['takeover', 'S9'], 2)).stderr).toContain('There is no story S9');
  const folder = await takeOver(project, 'S1');
  fs.mkdirSync(`${folder}/src`);
  fs.writeFileSync(`${folder}/src/S1.txt`, 'nearly wrong\n');

  await project.run(1);
  expect((await project.tidemill(['retry', 'S1'], 2)).stderr).toContain('tidemill handback S1');
  await project.tidemill(['clean', '--yes', '--unlanded']);
  expect(project.calls()).toEqual(['S2 implement']);
  await project.tidemill(['handback', 'S1']);
  expect(project.landedFile('src/S1.txt')).toBe('nearly right\n');
  expect(project.landed()).toEqual(['S2', 'S1']);
});
