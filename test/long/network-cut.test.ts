// The run, Temporal and the git remote are on one host. The other's worker reaches them only over the link that is cut.
import { execa } from 'execa';
import path from 'node:path';
import { attach } from '../support/attached.ts';
import { useCluster } from '../support/cluster.ts';
import { join, travellerOf, twoMachines } from '../support/machines.ts';
import { startHosts } from '../support/network-hosts.ts';
import { isAlive } from '../support/processes.ts';
import type { Options } from '../support/project.ts';
import { until } from '../support/until.ts';

const AWAY = 'echo $story > "$NOTES/traveller"; echo "Written far away" > work.txt; raise away';

describe('a cut between two hosts', () => {
  let hosts: Awaited<ReturnType<typeof startHosts>>;
  let stopDaemon: (() => unknown) | undefined;
  beforeAll(async () => void (hosts = await startHosts()));
  const cluster = useCluster({ host: () => hosts.near });
  afterEach(() => Promise.all([hosts.heal(), stopDaemon?.()]));
  afterAll(() => hosts?.remove());

  /** Gives a run that has one agent at work on the far host. */
  async function runUntilAway(moves: Options['moves'], host: string) {
    const { project, machine, remote } = twoMachines(cluster, moves, { steps: [], timeouts: { host } });
    [project.launcher, machine.launcher] = [hosts.near.launcher, hosts.far.launcher];
    await serveRemote(remote);
    machine.git('remote', 'set-url', 'origin', `git://${hosts.near.address}/${path.basename(remote)}`);
    const { said } = await join(machine);
    const run = attach(project);
    const traveller = await travellerOf(project);
    return { project, machine, said, run, traveller };
  }

  async function serveRemote(remote: string) {
    const [program, ...args] = hosts.near.launcher;
    const flags = ['--verbose', '--reuseaddr', '--export-all', '--enable=receive-pack'];
    const command = [...args, 'git', 'daemon', ...flags, `--base-path=${path.dirname(remote)}`];
    const daemon = execa(program, command, { reject: false, detached: true });
    stopDaemon = () => (process.kill(-daemon.pid!, 'SIGKILL'), daemon);
    let log = '';
    daemon.stderr.on('data', (chunk) => (log += chunk));
    await until('the git daemon', () => log.includes('Ready to rumble'));
  }

  test('that heals in time repeats nothing, though the agent has ended meanwhile', async () => {
    const { project, said, run, traveller } = await runUntilAway(
      { '* implement 1': `if $away; then ${AWAY}; wait_for cut; else wait_for away; fi; as_usual` },
      '1h',
    );
    await hosts.cut();
    project.raise('cut');
    await until('the worker to miss Temporal', () => said().includes('has lost Temporal'));
    expect(project.landed()).not.toContain(traveller);
    await hosts.heal();

    await run.ends();
    expect(project.landed().sort()).toEqual(['S1', 'S2']);
    expect(project.landedFile('work.txt')).toBe('Written far away\n');
    expect(project.calls().sort()).toEqual(['S1 implement', 'S2 implement']);
    await until('the worker to say that it is back', () => said().includes('Temporal answers again'));
    expect(said()).not.toMatch(/^\s+at /m);
  });

  test('that lasts has the story made at home, and the far host lands nothing when it is back', async () => {
    const { project, machine, said, run, traveller } = await runUntilAway(
      {
        '* implement 1': `if $away; then ${AWAY}; wait_for never; else wait_for away; fi; as_usual`,
        '* implement 2': 'wait_for healed; as_usual',
      },
      '10s',
    );
    const agent = await project.flag('away');
    await hosts.cut();
    await run.says(new RegExp(`has stayed away for too long, so ${traveller} starts again`));
    expect(isAlive(agent)).toBe(true);
    await hosts.heal();
    await until('its work to be kept there', () => machine.hasSaved('Written far away'));
    project.raise('healed');

    await run.ends();
    expect(project.landed().sort()).toEqual(['S1', 'S2']);
    expect(() => project.landedFile('work.txt')).toThrow();
    expect(isAlive(agent)).toBe(false);
    expect(said()).not.toMatch(/^\s+at /m);
  });
});
