import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { endJobs, readLog, runJob } from '../../src/jobs/index.ts';
import { readIdentity } from '../../src/jobs/job-files.ts';
import type { Job } from '../../src/jobs/job.ts';
import { ProcessTree } from '../../src/jobs/process-tree.ts';
import { privateFolder } from '../../src/jobs/sandbox/layout.ts';
import { planSandbox } from '../../src/jobs/sandbox/plan.ts';
import { isSandboxOn } from '../support/both-ways.ts';
import { hostPid } from '../support/processes.ts';
import { bundle, pidIn, scratchFolder } from './support.ts';

export const SUCCESS = { kind: 'exited', code: 0 };
export const AWAIT_GO = 'until [ -e go ]; do sleep 0.02; done';
export const BUSY = `echo $$ > busy; ${AWAIT_GO}`;
const IN_NEW_SESSION = `'${process.execPath}' -e 'const child = child_process.spawn("sleep", ["300"], { detached: true, stdio: "inherit" }); child.unref(); console.log(child.pid)' > escaped`;
export const STRAYS = `(trap '' TERM; exec sleep 300) & echo $! > deaf; env -i /bin/sleep 300 & echo $! > unmarked; ${IN_NEW_SESSION}`;

export let root: string;
export let watcher: string;
let jobs = 0;
const sandboxes: string[] = [];

export const inRoot = (...names: string[]) => path.join(root, ...names);
export const read = (file: string) => fs.readFileSync(path.resolve(root, file), 'utf8');
export const go = () => fs.writeFileSync(inRoot('go'), '');
export const run = (job: Job) => runJob(job, new AbortController().signal);
export const endingOf = async (job: Job) => (await run(job)).ending;
export const logOf = (job: Job, name: 'stdout' | 'stderr' = 'stdout') =>
  readLog(job.folder, name, { maxBytes: 1e6 });
export const runnerOf = async (job: Job) => (await readIdentity(job.folder, 'claim'))!.pid;
export const strays = (job: Job) =>
  Promise.all(['deaf', 'unmarked', 'escaped'].map((name) => pidOf(job, name)));
export const watchElsewhere = (job: Job) => spawn(process.execPath, [watcher, JSON.stringify(job)]);

/** Waits for the job's `echo $$ > FILE`, and gives the pid as it is outside. */
export async function pidOf(job: Job, file: string) {
  const pid = await pidIn(inRoot(file));
  return job.sandbox ? hostPid(await markOf(job), pid) : pid;
}

export const markOf = async (job: Job) => new ProcessTree((await readIdentity(job.folder, 'claim'))!).mark;

export function shell(script: string, more: Partial<Job> = {}): Job {
  const job = {
    folder: inRoot('jobs', String(++jobs)),
    argv: ['sh', '-c', script],
    cwd: root,
    env: { PATH: process.env.PATH! },
    timeoutMs: 120_000,
    logBytes: 100_000,
    secrets: [],
    ...more,
  };
  if (!isSandboxOn) return job;
  sandboxes.push(privateFolder(job.folder));
  return { ...job, sandbox: sandboxOf(job) };
}

function sandboxOf(job: Job) {
  const commands = { setup: [], teardown: [], checks: [], waveChecks: [], hooks: {} };
  return planSandbox({ ...commands, sandbox: { read: [], write: [], network: [], env: [] } }, job, {
    ...{ read: [process.execPath], write: [root], repositories: [], ports: [], server: [] },
    ...{
      home: inRoot('jobs'),
      checkout: inRoot('checkout'),
      store: inRoot('store'),
      denialLog: inRoot('denials'),
    },
  });
}

/** Gives each test a folder of its own, and ends the jobs in it afterwards. However they ended, no sandbox may be left. */
export function useJobs() {
  beforeAll(async () => {
    watcher = await bundle('test/jobs/fixtures/watcher.ts');
  });
  beforeEach(() => {
    root = scratchFolder();
  });
  afterEach(async () => {
    await endJobs(root);
    const left = sandboxes.splice(0).filter((folder) => fs.existsSync(folder));
    fs.rmSync(root, { recursive: true });
    expect(left).toEqual([]);
  });
}
