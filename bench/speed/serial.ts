import { execa } from 'execa';
import path from 'node:path';
import { Home } from '../../test/support/home.ts';
import { projectFor, rolesOf, type Workload } from './workload.ts';

/** The same calls and checks, one after another in a shell, with a commit for each story and no Tidemill. */
export async function serialSeconds(workload: Workload): Promise<number> {
  const { stories, steps, check, waveSize = 8 } = workload;
  const home = new Home();
  const { root, notes, env } = home.project(projectFor(workload));
  const lines = stories.flatMap(({ id }, at) => [
    ...rolesOf(workload).map((role) => `call ${id} ${role}`),
    `${check} && git add --all && git commit --quiet --message ${id}`,
    ...(steps.includes('review') && ((at + 1) % waveSize === 0 || at + 1 === stories.length)
      ? [`call wave${at} review`]
      : []),
  ]);
  const call = `call() { TIDEMILL_STORY=$1 TIDEMILL_ROLE=$2 bash '${notes}/agent.sh' </dev/null; }`;
  const files = { TIDEMILL_REQUEST: '/dev/null', TIDEMILL_REPLY: path.join(notes, 'reply') };
  const began = Date.now();
  try {
    await execa('bash', ['-e'], { input: [call, ...lines].join('\n'), cwd: root, env: { ...env, ...files } });
    return (Date.now() - began) / 1000;
  } finally {
    await home.remove();
  }
}
