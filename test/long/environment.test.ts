import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { stories } from '../support/project.ts';

const newProject = useProjects();

test('a red base is refused with its output, or repaired first on request', async () => {
  const project = newProject({
    backlog: stories(1),
    files: { broken: 'Expected 42 widgets\n', '.gitignore': 'report.txt\n' },
    settings: { steps: [], checks: [{ run: 'ls > report.txt; ! cat broken', artefacts: ['report.txt'] }] },
    moves: { 'BASELINE implement *': 'prompted "42 widgets" && rm broken' },
  });
  expect((await project.tidemill(['run'], 2)).stderr).toMatch(/42 widgets[^]*--fix-baseline/);
  expect(project.calls()).toEqual([]);

  await project.run(0, '--fix-baseline');
  expect(project.landed()).toEqual(['BASELINE', 'S1']);
  const { stdout } = await project.tidemill(['show', 'S1']);
  const [artefact] = /\/\S+\/report\.txt/.exec(stdout.replace('ls > report.txt', ''))!;
  expect(fs.readFileSync(path.resolve(artefact), 'utf8')).toContain('src');
});

test('a story whose evidence cannot be written does not land until it can, and spends no attempt', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], attempts: 1, asks: {} },
    // A file stands where the folder of the next step, the checks, has to go.
    moves: {
      'S1 implement 1': `step=$(dirname "$(dirname "$TIDEMILL_REPLY")")
        obstacle=$(dirname "$step")/$(($(basename "$step") + 1))
        : >"$obstacle"; raise obstacle "$obstacle"; as_usual`,
    },
  });
  const run = project.run();
  await project.flag('obstacle');
  const ask = await project.ask();
  expect(ask).toMatchObject({ kind: 'machine', story: 'S1', text: expect.stringMatching(/EEXIST|ENOTDIR/) });
  expect(project.landed()).toEqual([]);

  fs.rmSync(project.note('obstacle').trim());
  await project.tidemill(['approve', ask.id]);
  expect((await run).stories).toMatchObject([{ state: 'landed', attempts: 1 }]);
  expect(project.calls()).toHaveLength(1);
});
