// Two homes, two clones and a bare remote. Which story goes where is up to the run, so agents act by where they are.
import fs from 'node:fs';
import path from 'node:path';
import type { useCluster } from './cluster.ts';
import { type Options, type Project, stories } from './project.ts';
import { until } from './until.ts';

export const SHARED = { agent: { command: ['bash', 'agent.sh'] }, remote: 'team' };

/** The agent is a script of the repository, and `$away` says whether the other machine's copy of it was started. */
export function twoMachines(cluster: ReturnType<typeof useCluster>, moves: Options['moves'], settings = {}) {
  const env = cluster.variables();
  const project = cluster.newHome().project({ backlog: stories(2), env, moves });
  const machine = cluster.newHome().project({ env });
  const script = `[ "$0" = '${machine.root}/agent.sh' ] && away=true || away=false\n. '${project.notes}/agent.sh'\n`;
  project.write({ 'agent.sh': script, 'shared.txt': 'first\n' });
  project.configure({ ...SHARED, ...settings });
  project.commit('Let other machines join');

  const remote = path.join(project.notes, 'remote.git');
  project.git('clone', '--quiet', '--bare', '.', remote);
  project.git('remote', 'add', 'team', remote);
  fs.rmSync(machine.root, { recursive: true });
  project.git('clone', '--quiet', remote, machine.root);
  const remoteRefs = () => project.git('ls-remote', '--refs', 'team').match(/refs\/.*/g);
  return { project, machine, remote, remoteRefs };
}

export async function join(machine: Project) {
  const worker = machine.start('worker');
  let said = '';
  worker.stderr.on('data', (chunk) => (said += chunk));
  await until('the worker to offer itself', () => said.includes('Taking stories'));
  return { worker, said: () => said };
}

export async function travellerOf(project: Project) {
  await project.flag('away');
  return project.note('traveller')!.trim();
}
