import { execa } from 'execa';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { findDevServer } from '../../src/temporal/dev-server.ts';
import { isSandboxOn } from './both-ways.ts';
import { CLI, type Options, Project } from './project.ts';

/** A Tidemill home, and so a server, for any number of projects. */
export class Home {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-test-')));
  readonly state = path.join(this.folder, 'state');
  readonly env: Record<string, string>;
  readonly projects: Project[] = [];

  constructor() {
    const temporal = execFileSync(packageFile('temporal-dev.sh'), ['install'], { encoding: 'utf8' }).trim();
    const user = path.join(this.folder, 'user');
    fs.mkdirSync(user);
    const PATH = `${path.dirname(temporal)}${path.delimiter}${process.env.PATH}`;
    // A worker's `systemd-inhibit` is not to reach this machine's own bus.
    const DBUS_SYSTEM_BUS_ADDRESS = `unix:path=${path.join(this.folder, 'no-bus')}`;
    this.env = { PATH, HOME: user, LANG: 'C.UTF-8', TIDEMILL_HOME: this.state, DBUS_SYSTEM_BUS_ADDRESS };
  }

  project(options: Options) {
    const project = new Project(this, { isConfined: isSandboxOn, ...options });
    this.projects.push(project);
    return project;
  }

  async remove() {
    await execa(process.execPath, [CLI, 'down'], { cwd: this.folder, env: this.env, extendEnv: false });
    if (!process.env.KEEP_TEST_FILES) fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function keepHistories(address: string, namespace: string) {
  if (process.env.SAVE_HISTORIES) await (await import('./histories.ts')).saveNewHistories(address, namespace);
}

/** Gives a test file one home, and a way to make projects in it. Each test's workers are ended after it. */
export function useProjects() {
  let home: Home;
  beforeAll(() => void (home = new Home()));
  afterEach(async () => {
    await Promise.all(home.projects.splice(0).map((project) => project.leave()));
    const server = await findDevServer(home.state);
    if (server) await keepHistories(`127.0.0.1:${server.ports.grpc}`, 'default');
  });
  afterAll(() => home.remove());
  return (options: Options) => home.project(options);
}
