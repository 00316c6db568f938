import { useCluster } from '../support/cluster.ts';
import { join, SHARED, travellerOf, twoMachines } from '../support/machines.ts';
import { until } from '../support/until.ts';

const cluster = useCluster();

test('a worker on another machine takes a story, with the rules, commits and evidence that it needs', async () => {
  const { project, machine, remoteRefs } = twoMachines(cluster, {
    '* implement 1': `
        if $away; then echo $story > "$NOTES/traveller"; raise away; wait_for overtaken; else wait_for away; fi
        echo "Printed by $story"; echo $story >> shared.txt
        reply ok Built "\\"notes\\":[\\"Learned by $story\\"]"`,
    '* resolve 1': '$away && printf "first\\nS1\\nS2\\n" > shared.txt',
  });
  await join(machine);
  expect((await machine.tidemill(['worker'], 2)).stderr).toContain('already runs');
  project.write({ 'unpushed.txt': 'Only here\n' });
  project.commit('What the remote does not have');
  const checks = ['test -e unpushed.txt && pwd >> "$NOTES/checked-in"'];
  project.configure({ ...SHARED, steps: ['plan', 'qa'], checks });

  const running = project.tidemill(['run']);
  const traveller = await travellerOf(project);
  await until('the other story to land', () => project.landed().length === 1);
  project.raise('overtaken');
  expect((await running).all).toContain('has joined the run');

  expect(project.landed()).toEqual([traveller === 'S1' ? 'S2' : 'S1', traveller]);
  expect(project.landedFile('shared.txt')).toBe('first\nS1\nS2\n');
  expect(project.note('checked-in')).toContain(machine.home.state);
  expect((await project.tidemill(['logs', traveller])).stdout).toContain(`Printed by ${traveller}`);
  expect(project.git('show', 'refs/tidemill/records:notes.json')).toContain(`Learned by ${traveller}`);
  expect(machine.git('status', '--porcelain', '--branch')).toBe('## main...origin/main\n');
  expect(remoteRefs()).toEqual(['refs/heads/main', expect.stringContaining('refs/tidemill/hosts/guests/')]);
});
