// A real Gitea on loopback.
import { execa } from 'execa';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { installGitea } from './gitea-program.ts';
import { HostedRepository, type Review, type User, USERS } from './hosted-repository.ts';
import { until } from './until.ts';

type Tokens = Record<User, string>;

const EVENTS = {
  approve: 'APPROVED',
  'request-changes': 'REQUEST_CHANGES',
  comment: 'COMMENT',
  pending: 'PENDING',
};

/** Gives a test file one server, and a way to make repositories on it. */
export function useGitea() {
  let server: Awaited<ReturnType<typeof startGitea>> | undefined;
  let made = 0;
  beforeAll(async () => void (server = await startGitea()));
  afterAll(() => server?.stop());
  return (organisation?: string) => makeRepository(server!, `shop-${++made}`, organisation);
}

/** With an organisation's name, it makes that too, and leaves access to the test. */
export async function makeRepository(
  { url, tokens }: { url: string; tokens: Tokens },
  name: string,
  organisation?: string,
) {
  const repository = new GiteaRepository(url, `${organisation ?? 'owner'}/${name}`, tokens);
  if (organisation) await repository.call('POST', '/orgs', { username: organisation });
  await repository.call('POST', organisation ? `/orgs/${organisation}/repos` : '/user/repos', {
    name,
    default_branch: 'main',
  });
  for (const user of organisation ? [] : ['writer', 'bot'])
    await repository.call('PUT', `collaborators/${user}`, { permission: 'write' });
  await repository.call('POST', 'labels', { name: 'tidemill', color: '00aabb' });
  return repository;
}

export class GiteaRepository extends HostedRepository {
  constructor(url: string, repository: string, tokens: Tokens) {
    const remote = `${url.replace('//', `//bot:${tokens.bot}@`)}/${repository}.git`;
    super({ use: 'gitea', url, repository }, { GITEA_TOKEN: tokens.bot }, remote, `${url}/api/v1`, tokens);
  }

  async block(number: number, blocker: number) {
    const [owner, repo] = this.location.repository.split('/');
    await this.call('POST', `issues/${number}/dependencies`, { owner, repo, index: blocker });
  }

  async unlabel(number: number, name = 'tidemill') {
    const labels: { id: number; name: string }[] = await this.call('GET', 'labels');
    await this.call('DELETE', `issues/${number}/labels/${labels.find((label) => label.name === name)?.id}`);
  }

  async review(number: number, { verdict, body = 'A review', comments = [], user = 'writer' }: Review) {
    const placed = comments.map(({ line, ...comment }) => ({ ...comment, new_position: line }));
    const review = { event: EVENTS[verdict], body, comments: placed };
    return (await this.call('POST', `pulls/${number}/reviews`, review, user)).id;
  }

  async dismiss(number: number, review: number) {
    await this.call('POST', `pulls/${number}/reviews/${review}/dismissals`, { message: 'Never mind' });
  }

  async merge(number: number) {
    await until('the merge', () =>
      this.call('POST', `pulls/${number}/merge`, { Do: 'merge' }).then(
        () => true,
        (error) => (/try again later/.test(error.message) ? false : Promise.reject(error)),
      ),
    );
  }

  async allowMerges(...methods: string[]) {
    await this.call('PATCH', '', {
      has_pull_requests: true,
      allow_fast_forward_only_merge: methods.includes('fast-forward'),
      allow_merge_commits: methods.includes('merge'),
      allow_rebase: methods.includes('rebase'),
      allow_rebase_explicit: false,
      allow_squash_merge: methods.includes('squash'),
    });
  }

  /** Acts as a runner with the label `any`: takes the job that waits, logs this line, and fails. */
  async failJob(content: string) {
    const headers: Record<string, string> = { 'content-type': 'application/json' };
    const ask = async (method: string, body: unknown) => {
      const url = `${this.location.url}/api/actions/runner.v1.RunnerService/${method}`;
      const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
      if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
      return JSON.parse(await response.text());
    };
    const { token } = await this.call('POST', 'actions/runners/registration-token');
    const { runner } = await ask('Register', { name: 'runner', token, labels: ['any'] });
    Object.assign(headers, { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token });
    const { id } = await until('a job', async () => (await ask('FetchTask', {})).task);
    const time = new Date().toISOString();
    await ask('UpdateLog', { taskId: id, rows: [{ time, content }], noMore: true });
    await ask('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } });
  }

  async requireApproval() {
    await this.call('POST', 'branch_protections', {
      rule_name: 'main',
      enable_push: true,
      required_approvals: 1,
    });
  }
}

export async function startGitea() {
  const program = await installGitea();
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-gitea-'));
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    GITEA_WORK_DIR: cwd,
    GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT: 'true',
  };
  const gitea = async (...args: string[]) =>
    (await execa(program, args, { cwd, env, extendEnv: false })).stdout;
  // Creating the database needs no port, and one that is chosen late is less likely to be taken meanwhile.
  writeSettings(cwd, 0);
  await gitea('migrate');
  const tokens = {} as Tokens;
  for (const user of USERS) {
    const account = ['--username', user, '--email', `${user}@example.test`, '--random-password'];
    const output = await gitea(
      'admin',
      'user',
      'create',
      ...account,
      '--must-change-password=false',
      '--access-token',
    );
    tokens[user] = /\b[0-9a-f]{40}\b/.exec(output)![0];
  }

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  writeSettings(cwd, port);
  const log = path.join(cwd, 'server.log');
  const output = fs.openSync(log, 'w');
  const server = spawn(program, ['web'], { cwd, env, stdio: ['ignore', output, output] });
  fs.closeSync(output);
  const exited = once(server, 'exit');
  await until('Gitea to start', () => {
    if (server.exitCode !== null) throw new Error(`Gitea ended:\n${fs.readFileSync(log, 'utf8')}`);
    return fetch(`${url}/api/healthz`).then(
      ({ ok }) => ok,
      () => false,
    );
  });
  async function stop() {
    server.kill('SIGKILL');
    await exited;
    if (!process.env.KEEP_TEST_FILES) fs.rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  }
  return { url, tokens, stop };
}

function writeSettings(folder: string, port: number) {
  const settings = `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[api]
; Short pages, so that a few items already need a second.
MAX_RESPONSE_ITEMS = 20
[queue]
TYPE = channel
[queue.pr_patch_checker]
; A queue in memory can keep an item's mark after the item has gone. That pull request is then never checked again.
TYPE = level
[indexer]
ISSUE_INDEXER_TYPE = db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`;
  fs.mkdirSync(path.join(folder, 'custom', 'conf'), { recursive: true });
  fs.writeFileSync(path.join(folder, 'custom', 'conf', 'app.ini'), settings);
}

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}
