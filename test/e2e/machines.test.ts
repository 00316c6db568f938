import fs from 'node:fs';
import { RECORD } from '../../src/jobs/job-files.ts';
import { testConfined } from '../support/both-ways.ts';
import { FAIL, standInBwrap } from '../support/broken-bwrap.ts';
import { useCluster } from '../support/cluster.ts';
import { join, SHARED, travellerOf, twoMachines } from '../support/machines.ts';
import { markProcesses } from '../support/processes.ts';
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

testConfined("a story on another machine is kept from that machine's checkout and home", async () => {
  const { project, machine } = twoMachines(
    cluster,
    { '* implement 1': 'if $away; then . "$NOTES/peek.sh"; raise away; else wait_for away; fi; as_usual' },
    { steps: [], checks: [`. '$NOTES/peek.sh'`] },
  );
  const secrets = [machine.root, machine.env.HOME].map((folder) => `${folder}/secret`);
  for (const file of secrets) fs.writeFileSync(file, 'A secret\n');
  const peek = `{ pwd; cat '${secrets.join("' '")}'; } >> '${project.notes}/seen' || true\n`;
  fs.writeFileSync(`${project.notes}/peek.sh`, peek);
  await join(machine);
  await project.run();

  expect(project.landed().sort()).toEqual(['S1', 'S2']);
  // The agent, and at least one check.
  expect(project.note('seen').split(machine.home.state).length - 1).toBeGreaterThanOrEqual(2);
  expect(project.note('seen')).not.toContain('A secret');
});

testConfined('a machine that fails the self-test runs no job, and the run says why', async () => {
  const moves = { '*': '$away && raise away; as_usual' };
  const { project, machine } = twoMachines(cluster, moves, { steps: [] });
  standInBwrap(markProcesses(machine).bin).breakAt('loopback', FAIL);
  await join(machine);
  const { all } = await project.tidemill(['run']);

  expect(all).toMatch(/could not take S\d.*bwrap: out of order/s);
  expect(project.landed().sort()).toEqual(['S1', 'S2']);
  expect(project.note('away')).toBeUndefined();
  expect(fs.readdirSync(machine.home.state, { recursive: true }).join('\n')).not.toContain(RECORD.launch);
});
