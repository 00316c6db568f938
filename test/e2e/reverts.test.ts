import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { BRANCH, stories, story } from '../support/project.ts';

const newProject = useProjects();

test('a story that is only in uncommitted text is reverted and made again', async () => {
  const project = newProject({ backlog: stories(1), settings: { steps: [] } });
  const file = path.join(project.root, 'BACKLOG.md');
  const ticks = (text: string) => text.match(/Status:\*\* done/g)?.length ?? 0;
  fs.appendFileSync(file, story('S2'));
  await project.run();
  await project.tidemill(['accept']);
  expect([ticks(fs.readFileSync(file, 'utf8')), ticks(project.git('show', 'main:BACKLOG.md'))]).toEqual([
    2, 1,
  ]);

  await project.tidemill(['revert', 'S1']);
  expect(ticks(project.landedFile('BACKLOG.md'))).toBe(0);
  await project.tidemill(['revert', 'S2', 'Stream the zebras']);
  await project.run();
  expect(project.calls('implement')).toHaveLength(4);
  expect(project.prompt('S2', 'implement', 2)).toContain('Stream the zebras');
});

test('a revert that conflicts with a later story changes nothing', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }),
    settings: { steps: [] },
    moves: { 'S2 implement 1': 'echo more >> src/S1.txt; as_usual' },
  });
  await project.run();
  const tip = project.git('rev-parse', BRANCH);
  expect((await project.tidemill(['revert', 'S1'], 1)).all).toMatch('cannot be taken out alone');
  expect(project.git('rev-parse', BRANCH)).toBe(tip);
});
