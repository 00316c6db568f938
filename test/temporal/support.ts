import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { takeDown } from '../../src/client/down.ts';
import { bundle, scratchFolder } from '../jobs/support.ts';

const caller = await bundle('test/temporal/fixtures/caller.ts');
const homes: TestHome[] = [];

/** A home of its own, blind to the Temporal settings of whoever runs the tests. */
export class TestHome {
  root = scratchFolder();
  path = path.join(this.root, 'home');
  env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
    TIDEMILL_JOB: process.env.TIDEMILL_JOB,
    TIDEMILL_HOME: this.path,
    TEMPORAL_CONFIG_FILE: path.join(this.root, 'temporal.toml'),
  };

  constructor() {
    homes.push(this);
  }

  start(call: unknown[], env = {}) {
    const options = { env: { ...this.env, ...env }, extendEnv: false, cwd: this.root, reject: false };
    return execa(process.execPath, [caller, JSON.stringify(call)], options);
  }

  async call(call: unknown[], env = {}) {
    const { stdout, stderr, failed } = await this.start(call, env);
    if (failed) throw new Error(stderr);
    return JSON.parse(stdout.split('\n').at(-1)!);
  }
}

export async function removeHomes() {
  const removals = homes.splice(0).map(async (home) => {
    await takeDown(home.path);
    fs.rmSync(home.root, { recursive: true });
  });
  await Promise.all(removals);
}
