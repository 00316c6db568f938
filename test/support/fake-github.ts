// A GitHub over a bare repository. Each request and each reply is checked against GitHub's OpenAPI description.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Description, loadDescription } from './fake-github/description.ts';
import { REPOSITORY } from './fake-github/route.ts';
import { FakeServer } from './fake-github/server.ts';
import { Failure, State } from './fake-github/state.ts';
import { HostedRepository, type Review, type User, USERS } from './hosted-repository.ts';
import { serveJson } from './http-server.ts';

const EVENTS = {
  approve: 'APPROVE',
  'request-changes': 'REQUEST_CHANGES',
  comment: 'COMMENT',
  pending: undefined,
};

interface CheckRun {
  name?: string;
  /** Without one, it is still running. */
  conclusion?: string;
  /** Makes it a job of Actions. */
  log?: string;
  /** Makes it a job of a new run of this workflow. */
  workflow?: number;
  output?: { title?: string; summary?: string; text?: string };
}

/** Gives a test file a way to make repositories, each on a server of its own. A test fails if it breaks the description. */
export function useFakeGithub() {
  let description: Description;
  const started: { fake: FakeGithub; close: () => Promise<void> }[] = [];
  beforeAll(async () => void (description = await loadDescription()));
  afterEach(async () => {
    const ended = started.splice(0);
    for (const { fake, close } of ended) {
      await close();
      fs.rmSync(fake.remote, { recursive: true, force: true, maxRetries: 5 });
    }
    expect(ended.flatMap(({ fake }) => fake.server.faults)).toEqual([]);
  });
  return async () => {
    const state = new State(fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-github-')));
    state.git('init', '-q', '--bare', '--initial-branch=main');
    const tokens = Object.fromEntries(USERS.map((user) => [user, `fake-${randomBytes(12).toString('hex')}`]));
    const server = new FakeServer(state, description, tokens);
    const { url, close } = await serveJson((request) => server.answer(request));
    state.url = url;
    const fake = new FakeGithub(state, server, tokens as Record<User, string>);
    started.push({ fake, close });
    return fake;
  };
}

class FakeGithub extends HostedRepository {
  constructor(
    readonly state: State,
    readonly server: FakeServer,
    tokens: Record<User, string>,
  ) {
    const { url, gitDir } = state;
    super({ use: 'github', url, repository: REPOSITORY }, { GITHUB_TOKEN: tokens.bot }, gitDir, url, tokens);
  }

  /** Until `recover`, the bot is told to come back in so many seconds. */
  limit(seconds: number) {
    const reset = String(Math.ceil(Date.now() / 1000) + seconds);
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
    this.server.failure = new Failure(403, 'API rate limit exceeded', headers);
  }

  /** Until `recover`, the bot gets 503. */
  goDown() {
    this.server.failure = new Failure(503, 'Service Unavailable');
  }

  recover() {
    this.server.failure = undefined;
  }

  checkRun(sha: string, { name = 'test', conclusion, log, workflow, output = {} }: CheckRun) {
    const id = this.state.nextId();
    const suite = workflow === undefined ? 1 : id;
    const app = { slug: log === undefined && workflow === undefined ? 'other-ci' : 'github-actions' };
    const status = conclusion ? 'completed' : 'in_progress';
    const html_url = `${this.state.url}/${REPOSITORY}/runs/${id}`;
    this.state.checkRuns.push({
      id,
      name,
      head_sha: sha,
      status,
      conclusion,
      output,
      app,
      html_url,
      check_suite: { id: suite },
    });
    if (log !== undefined) this.state.logs.set(id, log);
    if (workflow !== undefined)
      this.state.workflowRuns.push({
        id,
        head_sha: sha,
        workflow_id: workflow,
        event: 'pull_request',
        check_suite_id: suite,
      });
  }

  async addSubIssue(parent: number, child: number) {
    await this.call('POST', `issues/${parent}/sub_issues`, { sub_issue_id: this.state.issue(child).id });
  }

  async block(number: number, blocker: number) {
    await this.call('POST', `issues/${number}/dependencies/blocked_by`, {
      issue_id: this.state.issue(blocker).id,
    });
  }

  async unlabel(number: number, name = 'tidemill') {
    await this.call('DELETE', `issues/${number}/labels/${encodeURIComponent(name)}`);
  }

  async review(number: number, { verdict, body = 'A review', comments, user = 'writer' }: Review) {
    return (
      await this.call('POST', `pulls/${number}/reviews`, { event: EVENTS[verdict], body, comments }, user)
    ).id;
  }

  async dismiss(number: number, review: number) {
    await this.call('PUT', `pulls/${number}/reviews/${review}/dismissals`, { message: 'Never mind' });
  }

  async merge(number: number) {
    await this.call('PUT', `pulls/${number}/merge`, { merge_method: this.state.methods[0] });
  }

  async allowMerges(...methods: string[]) {
    this.state.methods = methods.filter((method) => method !== 'fast-forward');
  }

  async requireApproval() {
    this.state.needsApproval = true;
  }
}
