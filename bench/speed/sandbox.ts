// What the sandbox adds to one job.
import fs from 'node:fs';
import path from 'node:path';
import { buildJob, runJob } from '../../src/jobs/index.ts';
import { succeeded } from '../../src/jobs/classify-ending.ts';
import { commandEnvironment } from '../../src/jobs/environment.ts';
import type { Project } from '../../test/support/project.ts';
import { type Figure, inMilliseconds, median } from './figure.ts';
import { inProject } from './measure.ts';

const LIMIT_MS = 150;
const ROUNDS = 41;

export function sandbox(): Promise<Figure[]> {
  return inProject({}, async (project) => {
    const worktree = path.join(project.home.state, 'worktree');
    project.git('clone', '--quiet', '.', worktree);
    const added: number[] = [];
    const plain: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      plain.push(await timeJob(project, worktree, `plain-${round}`, false));
      added.push((await timeJob(project, worktree, `confined-${round}`, true)) - plain[round]);
    }
    return [
      {
        work: `What the sandbox adds to a job of ${inMilliseconds(median(plain))}, against its limit`,
        measured: inMilliseconds(median(added)),
        reference: inMilliseconds(LIMIT_MS),
        ratio: median(added) / LIMIT_MS,
        target: 1,
      },
    ];
  });
}

/** The job declares what set-up does, and has a new loopback, which costs more than joining one. */
async function timeJob({ root, home }: Project, worktree: string, name: string, isConfined: boolean) {
  const folder = path.join(home.state, name);
  const settings = {
    ...{ setup: [], teardown: [], checks: [], waveChecks: [], hooks: {}, limits: { logBytes: 10_000 } },
    sandbox: isConfined ? { read: [], write: [], network: [], env: [] } : undefined,
  };
  const env = commandEnvironment({ checkout: root, withheld: [] });
  const began = performance.now();
  const job = buildJob(settings, {
    ...{ folder, command: 'true', cwd: worktree, env, timeoutMs: 60_000, mergeOutput: true },
    access: {
      ...{ read: [], write: [worktree], repositories: [worktree], registries: true, ports: [], server: [] },
      ...{ home: home.state, checkout: root, store: path.join(home.state, 'store') },
      denialLog: path.join(home.state, 'denials'),
    },
  });
  const { ending } = await runJob(job, new AbortController().signal);
  const elapsed = performance.now() - began;
  if (!succeeded(ending))
    throw new Error(`The job failed: ${fs.readFileSync(`${folder}/stdout.log`, 'utf8')}`);
  return elapsed;
}
