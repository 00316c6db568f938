// Two hosts, each a network namespace, that are joined to each other by a veth pair and to nothing else.
// They are made in a user namespace, so they need no root, and they are gone with their last process.
import { execa } from 'execa';
import { once } from 'node:events';
import { need } from './needs.ts';

const NOBODY = '02:00:00:00:00:00';

type Host = Awaited<ReturnType<typeof startHost>>;

export async function startHosts() {
  need('unshare', 'nsenter', 'ip');
  const near = await startHost('10.0.0.1', '02:00:00:00:00:01', ['unshare', '--user', '--map-root-user']);
  const far = await startHost('10.0.0.2', '02:00:00:00:00:02', [...near.launcher, 'unshare']);
  await near.ip(`link add wire type veth peer name wire netns ${far.pid}`);
  for (const host of [near, far]) {
    await host.ip(`address add ${host.address}/24 dev wire`);
    await host.ip(`link set wire address ${host.mac} up`);
    await host.ip('link set lo up');
  }
  const sendTo = (host: Host, other: Host, mac: string) =>
    host.ip(`neighbour replace ${other.address} lladdr ${mac} dev wire`);
  return {
    near,
    far,
    /** Every packet is lost, and neither side is told. */
    cut: () => Promise.all([sendTo(near, far, NOBODY), sendTo(far, near, NOBODY)]),
    heal: () => Promise.all([sendTo(near, far, far.mac), sendTo(far, near, near.mac)]),
    remove: () => Promise.all([near.remove(), far.remove()]),
  };
}

async function startHost(address: string, mac: string, [program, ...args]: string[]) {
  const holder = execa(program, [...args, '--net', 'sh', '-c', 'echo ready; exec cat']);
  await Promise.race([once(holder.stdout, 'data'), holder]);
  const entering = [`--target=${holder.pid}`, '--user', '--net', '--preserve-credentials'];
  return {
    address,
    mac,
    pid: holder.pid,
    /** Runs the command that follows on this host. */
    launcher: ['nsenter', ...entering],
    ip: (command: string) => execa('nsenter', [...entering, 'ip', ...command.split(' ')]),
    remove: () => (holder.stdin.end(), holder),
  };
}
