import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { unlessAborted } from '../concurrency/turns.ts';
import { messageOf } from '../domain/text.ts';
import { writeJson } from '../home/files.ts';
import { packageFile } from '../home/package.ts';
import { identify } from './identity.ts';
import type { Job, JobEnding } from './job.ts';
import { hasRecord, interruption, recordFile } from './records.ts';

/** What became of a runner. Unless it was `killed` or `failed`, the folder has been claimed. */
export type Launch = { kind: 'done' | 'killed' } | { kind: 'failed'; ending: JobEnding };

/** Starts a runner, and waits until it has a result or is gone. */
export async function launchRunner(job: Job, signal: AbortSignal): Promise<Launch> {
  try {
    await mkdir(job.folder, { recursive: true });
    return await launch(job, signal);
  } catch (error) {
    signal.throwIfAborted();
    return { kind: 'failed', ending: { kind: 'unrecorded', message: messageOf(error) } };
  }
}

async function launch(job: Job, signal: AbortSignal): Promise<Launch> {
  const runner = spawn(process.execPath, [packageFile('dist', 'job-runner.cjs')], {
    cwd: job.folder,
    env: runnerEnvironment(),
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  await once(runner, 'spawn');
  let complaint = '';
  const finished = new Promise<Launch>((resolve) => {
    runner.stdout.setEncoding('utf8').on('data', (text: string) => {
      complaint += text;
      if (hasRecord(job.folder, 'exit')) resolve({ kind: 'done' });
    });
    runner.on('close', (code, killedBy) => {
      // SIGTERM comes from `interruptJobs`, which a second runner would undo.
      if (killedBy === 'SIGTERM') resolve({ kind: 'failed', ending: interruption(job.folder) });
      else resolve(outcomeOf(code, complaint));
    });
  });
  runner.stdin.on('error', () => undefined);
  try {
    // So that `interruptJobs` also finds a runner that has not got as far as its claim.
    await writeJson(recordFile(job.folder, 'launch'), identify(runner.pid) ?? null);
    signal.throwIfAborted();
    // Infinity would become null.
    runner.stdin.end(JSON.stringify({ ...job, timeoutMs: Math.min(job.timeoutMs, Number.MAX_SAFE_INTEGER) }));
    return await unlessAborted(finished, signal);
  } finally {
    // A runner that has its whole job goes on alone. Any other exits without a claim.
    runner.stdin.destroy();
    runner.stdout.destroy();
    runner.unref();
  }
}

function outcomeOf(code: number | null, complaint: string): Launch {
  if (code === null) return { kind: 'killed' };
  if (code === 0) return { kind: 'done' };
  const ending: JobEnding = complaint
    ? { kind: 'unrecorded', message: complaint.trim() }
    : { kind: 'cannot-start', message: `The job's runner exited with code ${code}.` };
  return { kind: 'failed', ending };
}

/** No NODE_OPTIONS and no keys. The marks stay, so that a job that runs Tidemill can end all of it. */
function runnerEnvironment(): NodeJS.ProcessEnv {
  const { PATH = '', LD_LIBRARY_PATH, TIDEMILL_JOB } = process.env;
  return { PATH: `/usr/bin:/bin:${PATH}`, LD_LIBRARY_PATH, TIDEMILL_JOB };
}
