// Starting Node costs many times what a short job does, so a runner that has finished one job may be given the next.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setKeepsAlive } from '../system/child-process.ts';
import { packageFile } from '../system/package-files.ts';

export type Runner = ChildProcessByStdio<Writable, Readable, null>;

interface IdleRunner {
  runner: Runner;
  environment: string;
  timer: NodeJS.Timeout;
}

const IDLE_MS = 5000;
const idle: IdleRunner[] = [];

/** A runner that waits for a job on its stdin. */
export async function takeRunner(): Promise<Runner> {
  const env = runnerEnvironment();
  for (let waiting = idle.pop(); waiting; waiting = idle.pop()) {
    const { runner, environment, timer } = waiting;
    clearTimeout(timer);
    if ((runner.exitCode ?? runner.signalCode) === null && environment === JSON.stringify(env)) {
      setKeepsAlive(runner, true);
      return runner;
    }
    dismissRunner(runner);
  }
  const runner = spawn(process.execPath, [packageFile('dist', 'job-runner.cjs')], {
    cwd: '/',
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  await once(runner, 'spawn');
  runner.stdin.on('error', () => undefined);
  runner.stdout.setEncoding('utf8');
  return runner;
}

/** For a runner that has said that it is ready. It does not keep this process alive, and ends with it. */
export function keepRunner(runner: Runner): void {
  const expire = (): void => {
    idle.splice(idle.indexOf(waiting), 1);
    dismissRunner(runner);
  };
  const environment = JSON.stringify(runnerEnvironment());
  const waiting = { runner, environment, timer: setTimeout(expire, IDLE_MS).unref() };
  setKeepsAlive(runner, false);
  idle.push(waiting);
}

/** A runner that has its whole job goes on alone. Any other exits without a claim. */
export function dismissRunner(runner: Runner): void {
  runner.stdin.destroy();
  runner.stdout.destroy();
  runner.unref();
}

/** No NODE_OPTIONS and no keys. The marks stay, so that a job that runs Tidemill can end all of it. */
function runnerEnvironment(): NodeJS.ProcessEnv {
  const { PATH = '', LD_LIBRARY_PATH, TIDEMILL_JOB } = process.env;
  return { PATH: `/usr/bin:/bin:${PATH}`, LD_LIBRARY_PATH, TIDEMILL_JOB };
}
