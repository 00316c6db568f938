import { execa } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ForgeLocation } from '../../src/domain/settings.ts';
import { until } from './until.ts';

/** `bot` is Tidemill's account, and is no admin. `stranger` can only read. */
export const USERS = ['owner', 'writer', 'bot', 'stranger'] as const;
export type User = (typeof USERS)[number];

export interface Review {
  verdict: 'approve' | 'request-changes' | 'comment' | 'pending';
  body?: string;
  comments?: { path: string; line: number; body: string }[];
  user?: User;
}

/* eslint-disable @typescript-eslint/no-explicit-any -- tests read the forge's own JSON */

/** What people do to a repository on a forge. It starts with no commits, and with the label `tidemill`. */
export abstract class HostedRepository {
  constructor(
    /** Also serves as `forge` in the settings. */
    readonly location: ForgeLocation,
    /** Holds the bot's token. */
    readonly env: Record<string, string>,
    /** For git, as the bot. */
    readonly remote: string,
    private readonly api: string,
    readonly tokens: Record<User, string>,
  ) {}

  abstract block(number: number, blocker: number): Promise<void>;
  abstract unlabel(number: number, name?: string): Promise<void>;
  /** By `writer`, unless it names a user. Gives its id. */
  abstract review(number: number, review: Review): Promise<number>;
  abstract dismiss(number: number, review: number): Promise<void>;
  /** Merges as a person would. */
  abstract merge(number: number): Promise<void>;
  abstract allowMerges(...methods: ('fast-forward' | 'merge' | 'rebase' | 'squash')[]): Promise<void>;
  /** From now on, `main` takes no pull request without an approval. */
  abstract requireApproval(): Promise<void>;

  /** A path that does not start with a slash is the repository's. */
  async call(method: string, route: string, body?: unknown, user: User = 'owner'): Promise<any> {
    const url =
      this.api +
      (route.startsWith('/') ? route : `/repos/${this.location.repository}${route && '/'}${route}`);
    const headers = { authorization: `Bearer ${this.tokens[user]}`, 'content-type': 'application/json' };
    const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** Files an issue with no label, and gives its number. */
  async issue(title: string, body = '', user: User = 'owner'): Promise<number> {
    return (await this.call('POST', 'issues', { title, body }, user)).number;
  }

  async label(number: number, name = 'tidemill', user: User = 'owner') {
    const labels: { name: string }[] = await this.call('GET', 'labels');
    if (!labels.some((label) => label.name === name))
      await this.call('POST', 'labels', { name, color: '00aabb' });
    await this.call('POST', `issues/${number}/labels`, { labels: [name] }, user);
  }

  async comment(number: number, body: string, user: User = 'writer') {
    await this.call('POST', `issues/${number}/comments`, { body }, user);
  }

  async comments(number: number): Promise<string[]> {
    return (await this.call('GET', `issues/${number}/comments?per_page=100`)).map(({ body }: any) => body);
  }

  /** Closes an issue or a pull request. */
  async close(number: number) {
    await this.call('PATCH', `issues/${number}`, { state: 'closed' });
  }

  /** In any state, oldest first, as the forge gives them. */
  async pulls(): Promise<any[]> {
    // Gitea has no such list until it has taken in the first push.
    const pulls: any[] = await this.call('GET', 'pulls?state=all').catch((error) =>
      /: 404 /.test(error.message) ? [] : Promise.reject(error),
    );
    return pulls.sort((a, b) => a.number - b.number);
  }

  async ci(
    sha: string,
    state: 'success' | 'failure' | 'error' | 'pending',
    description = '',
    context = 'ci',
  ) {
    await this.call('POST', `statuses/${sha}`, { state, context, description });
  }

  /** Waits until the forge knows of a push, which Gitea learns a moment later. */
  async seen(branch: string, commit?: string) {
    await until(`the forge to see ${branch}`, async () => {
      const found = await this.call('GET', `branches/${encodeURIComponent(branch)}`).catch(() => undefined);
      return found && (!commit || (found.commit.id ?? found.commit.sha) === commit);
    });
  }

  /** Pushes a person's commit, and gives it. A new branch starts from `main`, if there is one. */
  async commit(branch: string, files: Record<string, string>): Promise<string> {
    const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-person-'));
    const git = async (...args: string[]) =>
      (await execa('git', args, { cwd, env: personEnv('writer'), extendEnv: false })).stdout;
    try {
      await git('clone', '-q', this.remote, '.');
      const known = (await git('branch', '-r', '--format=%(refname:short)')).split('\n');
      const start = [`origin/${branch}`, 'origin/main'].find((ref) => known.includes(ref));
      if (start) await git('checkout', '-q', '--detach', start);
      for (const [name, content] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
        fs.writeFileSync(path.join(cwd, name), content);
      }
      await git('add', '-A');
      await git('commit', '-qm', `Write ${Object.keys(files).join(', ')}`);
      await git('push', '-q', 'origin', `HEAD:refs/heads/${branch}`);
      const commit = await git('rev-parse', 'HEAD');
      await this.seen(branch, commit);
      return commit;
    } finally {
      fs.rmSync(cwd, { recursive: true, force: true });
    }
  }
}

/** For git, with none of this machine's settings. */
export function personEnv(name: string) {
  return {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: os.devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: `${name}@example.test`,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: `${name}@example.test`,
  };
}
