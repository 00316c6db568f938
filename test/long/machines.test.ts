import { hostname } from 'node:os';
import { useCluster } from '../support/cluster.ts';
import { join, SHARED, travellerOf, twoMachines } from '../support/machines.ts';
import { isAlive } from '../support/processes.ts';
import { story } from '../support/project.ts';
import { until } from '../support/until.ts';

// As on an older server, so that every report falls back on a signal.
const cluster = useCluster({ takesUpdates: false });

test('the story of a lost machine goes on from its saved work, and that machine lands nothing when it returns', async () => {
  const { project, machine } = twoMachines(
    cluster,
    {
      '* implement 1':
        'if $away; then echo "Saved before the loss" > work.txt; else wait_for away; build; fi',
      '* qa 1': 'if $away; then reply question "Is it enough?"; else as_usual; fi',
      '* qa 2': String.raw`reply rejected No "\"criteria\":[{\"met\":false,\"evidence\":\"too little\"}]"`,
      '* implement 2': `
        echo $story > "$NOTES/traveller"; echo "Written by the lost machine" > work.txt
        raise away; wait_for never`,
      '* qa 3': '$away || { raise restarted; wait_for returned; as_usual; }',
    },
    { steps: ['qa'], asks: {}, timeouts: { host: '10s' } },
  );
  const { worker } = await join(machine);
  const running = project.tidemill(['run']);
  await until('the first QA', () => project.calls('qa').length);
  await project.tidemill(['answer', (await project.ask()).id, 'Mind the okapi']);
  const traveller = await travellerOf(project);
  worker.kill('SIGKILL');

  await project.flag('restarted');
  expect(project.prompt(traveller, 'qa', 3)).toContain('Mind the okapi');
  const orphan = await project.flag('away');
  expect(isAlive(orphan)).toBe(true);
  await join(machine);
  await until('its agent to be ended, and the work kept there', () =>
    machine.hasSaved('Written by the lost machine'),
  );
  expect(isAlive(orphan)).toBe(false);
  project.raise('returned');

  expect((await running).all).toContain(`${traveller} starts again from its saved work`);
  expect(project.landed().sort()).toEqual(['S1', 'S2']);
  expect(project.landedFile('work.txt')).toBe('Saved before the loss\n');
  expect(project.calls(`${traveller} implement`)).toHaveLength(2);
});

test('a worker joins a live run from a clone with no settings, and a stop brings its work home', async () => {
  const { project, machine } = twoMachines(cluster, {
    'S1 implement 1': 'raise first; wait_for joined; build',
    '* implement 1': 'if $away; then echo "Half done elsewhere" > work.txt; raise away; fi; wait_for never',
  });
  project.configure({ ...SHARED, steps: [] });
  project.write({
    'BACKLOG.md': ['S2', 'S3'].map((id) => story(id, { Dependencies: 'S1' })).join('') + story('S1'),
  });
  machine.git('switch', '--quiet', '--create', 'other');
  machine.git('rm', '--quiet', 'tidemill.yaml');

  const running = project.run(3);
  await project.flag('first');
  await join(machine);
  project.raise('joined');
  const agent = await project.flag('away');
  expect((await project.status()).stories.flatMap(({ host }) => host ?? [])).toEqual([hostname()]);
  await project.tidemill(['stop', '--now']);
  await running;

  expect(isAlive(agent)).toBe(false);
  expect(project.hasSaved('Half done elsewhere')).toBe(true);
});
