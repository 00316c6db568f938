import { attach } from '../support/attached.ts';
import { useProjects } from '../support/home.ts';
import { stories } from '../support/project.ts';

const newProject = useProjects();

const finding = (severity: string, summary: string) =>
  `'"findings":[${JSON.stringify({ severity, file: 'src/S1.txt', line: 1, summary })}]'`;

test('a large wave is reviewed in chunks, and a blocking finding outlives its run until a fix lands', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: ['review'], limits: { fixRounds: 1 } },
    moves: {
      'S? implement *': 'as_usual; seq -f "$story line %g" 7000 > src/$story.table',
      'FIX-* implement *': 'grep -o "No guard for [a-z]*" "$stem.$n" | head -1 >> src/S1.txt',
      '1 review 1': `reply rejected Faulty ${finding('blocking', 'No guard for zebras')}`,
      '1 review 2': `reply ok Fine ${finding('minor', 'A clumsy name')}`,
      '1 review 3': `reply rejected Faulty ${finding('blocking', 'No guard for yaks')}`,
    },
  });
  const { all } = await project.tidemill(['run'], 1);

  expect(all).toContain('yaks');
  const reviewsOf = (text: string) =>
    [1, 2, 3].filter((n) => project.prompt('1', 'review', n)!.includes(text));
  expect([...reviewsOf('S1 line 7000'), ...reviewsOf('S2 line 7000')].sort()).toEqual([1, 2]);
  expect(reviewsOf('+No guard for zebras')).toEqual([3]);
  expect((await project.tidemill(['report'])).stdout).toContain('A clumsy name');

  await project.run();
  expect(project.landedFile('src/S1.txt')).toBe('S1\nNo guard for zebras\nNo guard for yaks\n');
  expect(project.calls('review')).toHaveLength(4);
});

test('a person puts findings off, has a complaint about a wave fixed, and confirms an action', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: ['review'], approve: ['wave'], limits: { fixRounds: 0 }, asks: {} },
    moves: {
      'S1 implement *': `build; reply ok Built '"actions":["Create the API key"]'`,
      'FIX-* implement *': 'prompted "Mind the herons" && echo herons >> src/S1.txt',
      '1 review 1': `reply rejected Faulty ${finding('blocking', 'No guard for zebras')}`,
    },
  });
  const run = attach(project);
  await project.tidemill(['approve', await run.ask('action')]);
  await project.tidemill(['approve', await run.ask('findings')]);
  await project.tidemill(['reject', await run.ask('wave'), 'Mind the herons']);
  await project.tidemill(['approve', await run.ask('wave')]);

  expect((await run.ends()).asks).toEqual([]);
  expect(project.landedFile('src/S1.txt')).toBe('S1\nherons\n');
  expect((await project.tidemill(['ledger'])).stdout).toContain('No guard for zebras');
});
