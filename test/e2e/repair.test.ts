import { useProjects } from '../support/home.ts';
import { story } from '../support/project.ts';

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
