import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { stories, story } from '../support/project.ts';

const newProject = useProjects();

test('promise 4: nothing vanishes, and a later run takes a parked story up from its saved work', async () => {
  const project = newProject({
    backlog:
      story('STUCK') +
      story('AFTER', { Dependencies: 'STUCK' }) +
      story('OLD', { Status: 'done' }) +
      story('ODD', { Status: 'pondering' }) +
      story('FINE'),
  });
  project.configure({
    steps: [],
    checks: ['! cat broken'],
    stronger: project.script({ '*': 'echo "strong try $n" >> broken' }, 'stronger'),
  });
  project.script({
    'STUCK implement [12]': 'echo "first try $n" >> broken',
    'STUCK diagnose *': 'reply ok "The gasket is upside down"',
    'STUCK implement *': 'mv broken mended',
  });
  const { stories: rows } = await project.run(1);

  expect(Object.fromEntries(rows.map(({ id, state }) => [id, state]))).toEqual({
    STUCK: 'parked',
    AFTER: 'blocked',
    OLD: 'landed',
    ODD: 'excluded',
    FINE: 'landed',
  });
  expect(rows.filter(({ reason }) => !reason).map(({ id }) => id)).toEqual(['FINE']);
  const { stdout: report } = await project.tidemill(['report']);
  for (const name of ['STUCK', 'AFTER', 'OLD', 'ODD', 'FINE']) expect(report).toContain(name);
  expect(report).toMatch(/Planning was switched off[^]*QA was[^]*Review was/);

  expect(project.calls('STUCK').join().replaceAll('STUCK ', '')).toBe(
    'implement,implement,diagnose,implement,implement',
  );
  expect(project.prompt('STUCK', 'implement', 2)).toContain('first try 1');
  expect(project.prompt('STUCK', 'implement', 3)).toMatch(/clean base[^]*The gasket is upside down/);
  expect(project.hasSaved('first try 2')).toBe(true);

  await project.run();
  expect(project.prompt('STUCK', 'implement', 5)).toContain('strong try 4');
  expect(project.landedFile('mended')).toBe('strong try 3\nstrong try 4\n');
  expect(project.landed()).toEqual(['FINE', 'STUCK', 'AFTER']);
});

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
