import { stories, story, useProjects } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const PATIENT = { steps: [], asks: {} };

function ended(pid: number) {
  return until(`process ${pid} to end`, () => {
    try {
      return !process.kill(pid, 0);
    } catch {
      return true;
    }
  });
}

test('guide, retry and skip steer one story each, and a skip in the middle of a merge holds', async () => {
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
  await project.detach();
  const busy = await project.flag('busy');
  await project.flag('third');
  await project.tidemill(['guide', 'S1', 'Keep it short']);
  await project.tidemill(['guide', 'S1', 'Use tabs', '--now']);
  await ended(busy);
  expect(await project.reaches('S1', 'landed')).toMatchObject({ attempts: 1 });
  expect(project.prompt('S1', 'implement', 2)).toMatch(/Keep it short[^]*Use tabs/);
  expect(project.landedFile('half.txt')).toBe('half\n');
  await project.tidemill(['skip', 'S1'], 2);

  project.raise('go');
  await project.flag('merging');
  expect((await project.tidemill(['skip', 'S3'])).stdout).toContain('That blocks S4');
  project.raise('skipped');

  project.write({ 'BACKLOG.md': `# Backlog\n\n${backlog.replace('S2 is built', 'S2 counts zebras')}` });
  expect((await project.tidemill(['status'])).stdout).toContain('tidemill run --restart');
  await project.tidemill(['retry', 'S2', 'See the new criterion']);
  const { stories: rows } = await project.run(1);
  expect(project.prompt('S2', 'implement', 2)).toContain('S2 counts zebras');
  expect(project.prompt('S2', 'implement', 2)).toContain('See the new criterion');
  expect(rows.map(({ state }) => state)).toEqual(['landed', 'landed', 'skipped', 'blocked']);
  expect(project.landed()).toEqual(['S1', 'S2']);
});

test('pause, stop, stop --now and --restart lose no work', async () => {
  const project = newProject({
    backlog: stories(3),
    settings: { ...PATIENT, concurrency: 1 },
    moves: {
      'S1 implement 1': 'raise first; wait_for paused; build',
      'S2 implement 1': 'raise second; wait_for stopping; build',
      'S3 implement [12]': 'echo "part $n" >> parts.txt; raise part-$n; wait_for never',
    },
  });
  let running = project.start('run');
  await project.flag('first');
  await project.tidemill(['pause']);
  project.raise('paused');
  await project.reaches('S1', 'merging');
  expect((await project.status()).run.state).toBe('paused');
  expect(project.calls()).toEqual(['S1 implement']);
  await project.tidemill(['resume']);

  await project.flag('second');
  await project.tidemill(['stop']);
  project.raise('stopping');
  expect((await running).exitCode).toBe(3);
  expect(project.landed()).toEqual(['S1', 'S2']);
  expect(project.calls('S3')).toEqual([]);

  running = project.start('run');
  const agent = await project.flag('part-1');
  await project.tidemill(['stop', '--now']);
  expect((await running).exitCode).toBe(3);
  await ended(agent);

  await project.detach();
  await project.flag('part-2');
  project.configure({ ...PATIENT, checks: ['echo ran > $NOTES/new-check'] });
  await project.run(0, '--restart');
  expect(project.note('new-check')).toBe('ran\n');
  expect(project.landedFile('parts.txt')).toBe('part 1\npart 2\n');
});
