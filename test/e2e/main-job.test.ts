import { useProjects } from '../support/home.ts';
import { ids, stories, story } from '../support/project.ts';

const newProject = useProjects();

test('stories run side by side, each once its dependencies have landed, and hear what those delivered', async () => {
  const project = newProject({
    backlog: story('S3', { Dependencies: 'S1, S2' }) + stories(2),
    moves: { 'S[12] implement *': 'raise $story; wait_for S1; wait_for S2; as_usual' },
  });
  const { stories: rows } = await project.run();

  expect(rows.map(({ state }) => state)).toEqual(['landed', 'landed', 'landed']);
  expect(project.landed().at(-1)).toBe('S3');
  expect(project.calls('S3')).toEqual(['S3 plan', 'S3 implement', 'S3 qa']);
  expect(project.calls('review')).toEqual(['1 review']);
  expect(project.prompt('S3', 'implement')).toMatch(/Built S1[^]*src\/S1\.txt[^]*Fine by plan/);
  expect(project.landedFile('BACKLOG.md')).not.toContain('todo');

  const calls = project.calls().length;
  await project.run();
  expect(project.calls()).toHaveLength(calls);
  expect(project.landed().sort()).toEqual(ids(3));
});
