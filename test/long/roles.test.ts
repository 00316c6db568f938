import { useProjects } from '../support/home.ts';
import { story } from '../support/project.ts';

const newProject = useProjects();

test('risk decides the steps, and each role goes to its own agent', async () => {
  const project = newProject({
    backlog: story('LOW', { Risk: 'low' }) + story('HIGH', { Risk: 'high' }),
  });
  const finding = '"findings":[{"severity":"blocking","file":"src/HIGH.txt","line":1,"summary":"No lock"}]';
  project.configure({
    steps: ['plan'],
    roles: {
      plan: project.script({ '*': 'reply ok "Plan $n" \'"paths":["src/LOW.txt"]\'' }, 'planner'),
      review: project.script(
        { '*': `reply unavailable "At its limit" '"retryAt":"2999-01-01T00:00:00Z"'` },
        'spent',
      ),
    },
    stronger: project.script({ '*': 'build; echo "$n" > by-stronger' }, 'stronger'),
    fallback: project.script({ 'HIGH review 2': `reply rejected Unsafe '${finding}'` }, 'fallback'),
  });
  project.script({
    'HIGH plan-review 1': 'reply rejected "It forgets the index"',
    // LOW lands, in a file that the plan names, while that plan is being approved.
    'HIGH plan-review 2': 'raise reviewing; wait_for landed; as_usual',
    'LOW implement *': 'wait_for reviewing; as_usual',
  });
  const run = project.run();
  await project.flag('reviewing');
  await project.reaches('LOW', 'landed');
  project.raise('landed');
  await run;

  expect(project.calls('LOW')).toEqual(['LOW implement']);
  expect(project.calls('HIGH').join().replaceAll('HIGH ', '')).toBe(
    'plan,plan-review,plan,plan-review,plan-review,implement,review,review,implement,review',
  );
  expect(project.prompt('HIGH', 'plan', 2)).toMatch(/Plan 1[^]*It forgets the index/);
  expect(project.prompt('HIGH', 'implement', 2)).toMatch(/Plan 2[^]*src\/HIGH\.txt:1: No lock/);
  expect(project.landedFile('by-stronger')).toBe('2\n');
});
