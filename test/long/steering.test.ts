import { attach } from '../support/attached.ts';
import { useProjects } from '../support/home.ts';
import { isAlive } from '../support/processes.ts';
import { stories, story } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const PATIENT = { steps: [], asks: {} };

const ended = (pid: number) => until(`process ${pid} to end`, () => !isAlive(pid));

test('guide, retry and skip steer one story each, and a skip holds in a merge and in later runs', async () => {
  const backlog = stories(3) + story('S4', { Dependencies: 'S3' });
  // S3's own check is green at once. On the tip that S1 has moved, the merge's check of it waits.
  const check = `[ ! -e src/S3.txt ] || [ ! -e src/S1.txt ] || { echo $$ > $NOTES/merging; until [ -e $NOTES/skipped ]; do sleep 0.05; done; }`;
  const project = newProject({
    backlog,
    settings: { ...PATIENT, checks: [check] },
    moves: {
      'S1 implement 1': 'echo half > half.txt; raise busy; wait_for never',
      'S2 implement 1': 'reply question "What is meant?"',
      'S3 implement 1': 'raise third; wait_for go; build',
    },
  });
  const run = attach(project);
  const busy = await project.flag('busy');
  await project.flag('third');
  await project.tidemill(['guide', 'S1', 'Keep it short']);
  await project.tidemill(['guide', 'S1', 'Use tabs', '--now']);
  await ended(busy);
  await run.says(/S1 landed/);
  expect(project.prompt('S1', 'implement', 2)).toMatch(/Keep it short[^]*Use tabs/);
  expect(project.landedFile('half.txt')).toBe('half\n');
  await project.tidemill(['skip', 'S1'], 2);

  project.raise('go');
  await project.flag('merging');
  expect((await project.tidemill(['skip', 'S3'])).stdout).toContain('That blocks S4');
  project.raise('skipped');

  project.write({ 'BACKLOG.md': `# Backlog\n\n${backlog.replace('S2 is built', 'S2 counts zebras')}` });
  await run.says(/BACKLOG.md changed.*tidemill run --restart/);
  await project.tidemill(['retry', 'S2', 'See the new criterion']);
  const first = await run.ends(1);
  expect(project.prompt('S2', 'implement', 2)).toContain('S2 counts zebras');
  expect(project.prompt('S2', 'implement', 2)).toContain('See the new criterion');
  const states = ['landed', 'landed', 'skipped', 'blocked'].map((state) => ({ state }));
  expect(first.stories).toMatchObject(states);
  expect(first.stories[0].attempts).toBe(1);

  // A run that finds nothing to do lands no skipped story, and does not hide the report of the one before.
  expect((await project.run(1)).stories).toMatchObject(states);
  expect((await project.tidemill(['report'])).stdout).toContain('Use tabs');
  expect(project.landed()).toEqual(['S1', 'S2']);
  await project.tidemill(['retry', 'S3']);
  expect(project.landed()).toEqual(['S1', 'S2', 'S3']);

  expect(JSON.parse((await project.tidemill(['report', '--list', '--json'])).stdout).runs).toHaveLength(3);
  expect((await project.tidemill(['report', '--run', first.run.epoch])).stdout).toContain('Use tabs');
});

test('pause, stop, stop --now, --restart and down lose no work', async () => {
  const project = newProject({
    backlog: stories(3),
    settings: { ...PATIENT, concurrency: 1 },
    moves: {
      'S1 implement 1': 'raise first; wait_for paused; build',
      'S2 implement 1': 'raise second; wait_for stopping; build',
      'S3 implement [123]': 'echo "part $n" >> parts.txt; raise part-$n; wait_for never',
    },
  });
  let run = attach(project);
  await project.flag('first');
  await project.tidemill(['pause']);
  project.raise('paused');
  await run.says(/The run is paused[^]*S1 merging/);
  expect(project.calls()).toEqual(['S1 implement']);
  await project.tidemill(['resume']);

  await project.flag('second');
  await project.tidemill(['stop']);
  project.raise('stopping');
  await run.ends(3);
  expect(project.landed()).toEqual(['S1', 'S2']);
  expect(project.calls('S3')).toEqual([]);

  run = attach(project);
  await run.says(/1 story to do; 2 landed in an earlier run/);
  const agent = await project.flag('part-1');
  await project.tidemill(['stop', '--now']);
  await run.ends(3);
  await ended(agent);

  run = attach(project);
  await project.flag('part-2');
  project.configure({ ...PATIENT, checks: ['echo ran > $NOTES/new-check'] });
  const restarted = attach(project, '--restart');
  await run.ends(3);
  await project.flag('part-3');
  expect(project.note('new-check')).toBe('ran\n');

  await project.tidemill(['down']);
  await restarted.ends(3);
  run = attach(project, '--concurrency', '2');
  await run.says(/does not apply: --concurrency/);
  await run.ends();
  expect(project.landedFile('parts.txt')).toBe('part 1\npart 2\npart 3\n');
});
