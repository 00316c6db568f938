// What the fake knows of its one repository. Records have the fields of GitHub's replies.
import { execFileSync } from 'node:child_process';
import { personEnv } from '../hosted-repository.ts';
import type { Json } from './description.ts';

export interface StoredIssue {
  id: number;
  number: number;
  title: string;
  body: string | null;
  user: { login: string };
  state: string;
  state_reason?: string;
  labels: string[];
  created_at: string;
  updated_at: string;
  editedAt?: string;
  parent?: number;
  blockers: number[];
  events: Json[];
  comments: Json[];
  pull?: StoredPull;
}

export interface StoredPull {
  branch: string;
  base: string;
  head: string;
  draft: boolean;
  merge?: { at: string; commit: string };
  reviews: Json[];
  comments: Json[];
}

/** Ends a request with a status that is no success. */
export class Failure extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Failure(404, 'Not Found');
  return value;
}

/** In whole seconds, as GitHub's times are. */
export function now() {
  return new Date().toISOString().replace(/\.\d+/, '');
}

export class State {
  url = '';
  readonly issues: StoredIssue[] = [];
  readonly labels = new Set(['tidemill']);
  readonly statuses: { sha: string; status: Json }[] = [];
  readonly checkRuns: Json[] = [];
  readonly workflowRuns: Json[] = [];
  /** By job. */
  readonly logs = new Map<number, string>();
  readonly permissions: Record<string, string> = {
    owner: 'admin',
    writer: 'write',
    bot: 'write',
    stranger: 'read',
  };
  methods = ['merge', 'rebase', 'squash'];
  needsApproval = false;
  /** Lets a test act between the last look at the base and the merge. */
  beforeMerge?: () => void;
  /** Has a merge move the base and then fail, as a real Gitea's can if its request is cut off. */
  leavesMergesOpen = false;
  needsLinearHistory = false;
  hasGraphql = true;
  private lastId = 1000;

  constructor(readonly gitDir: string) {}

  nextId() {
    return ++this.lastId;
  }

  issue(number: number | string) {
    return found(this.issues[Number(number) - 1]);
  }

  addIssue(title: string, body: string | undefined, login: string, pull?: StoredPull) {
    const issue: StoredIssue = {
      ...{ id: this.nextId(), number: this.issues.length + 1, title, body: body || null, user: { login } },
      ...{
        state: 'open',
        labels: [],
        created_at: now(),
        updated_at: now(),
        blockers: [],
        events: [],
        comments: [],
        pull,
      },
    };
    this.issues.push(issue);
    return issue;
  }

  addEvent(issue: StoredIssue, login: string, event: string, details: Json) {
    issue.updated_at = now();
    issue.events.push({ id: this.nextId(), event, actor: { login }, created_at: now(), ...details });
  }

  edit(issue: StoredIssue, login: string, { title, body, state, state_reason }: Json) {
    if (title !== undefined)
      this.addEvent(issue, login, 'renamed', { rename: { from: issue.title, to: title } });
    if (body !== undefined) Object.assign(issue, { body, editedAt: now() });
    Object.assign(
      issue,
      { title: title ?? issue.title, updated_at: now() },
      state && { state, state_reason },
    );
  }

  git(...args: string[]) {
    const options = { cwd: this.gitDir, env: personEnv('github'), stdio: 'pipe' } as const;
    return execFileSync('git', args, options).toString().trim();
  }

  tryGit(...args: string[]) {
    try {
      return this.git(...args);
    } catch {
      return undefined;
    }
  }

  branch(name: string) {
    return this.tryGit('show-ref', '--verify', '--hash', `refs/heads/${name}`);
  }
}
