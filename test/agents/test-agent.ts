import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import type { AgentCall } from '../../src/agents/call-types.ts';
import { runAgent } from '../../src/agents/index.ts';
import type { Progress } from '../../src/domain/evidence.ts';
import type { AgentSettings } from '../../src/domain/settings.ts';
import { endJobs } from '../../src/jobs/index.ts';
import type { JobAccess } from '../../src/jobs/sandbox/types.ts';
import { type CliName, prepareCli } from '../support/agent-clis.ts';
import { type Routes, startModelProxy } from '../support/model-proxy.ts';
import { type ModelServer, startModelServer } from '../support/model-server.ts';
import { need } from '../support/needs.ts';

export const OK = { outcome: 'ok', summary: 'Done' };
export const READER = { role: 'plan-review', shape: 'plan-review', writes: false } as const;
export const JUDGE = { role: 'review', shape: 'review', writes: false } as const;
export const SETTINGS = {
  prices: {},
  timeouts: { agent: 200_000 },
  limits: { logBytes: 1 << 20 },
} as AgentCall['settings'];
/** As with `sandbox: true`. */
export const CONFINED: AgentCall['settings'] = {
  ...SETTINGS,
  ...{ setup: [], teardown: [], checks: [], waveChecks: [], hooks: {} },
  sandbox: { read: [], write: [], network: [], env: [] },
};

/** A repository to call agents in. */
export class TestAgent {
  /** Not in TMPDIR, which may be under /dev: Codex's sandbox hides that. */
  readonly root = realpathSync(mkdtempSync('/tmp/tidemill-agents-'));
  readonly cwd = path.join(this.root, 'worktree');
  /** The files of the base. */
  readonly pinned: Record<string, string> = {};
  agent: AgentSettings = { use: 'command', args: [], env: [] };
  settings = SETTINGS;
  #calls = 0;

  constructor() {
    execFileSync('git', ['init', '--quiet', this.cwd]);
  }

  request(overrides: Partial<AgentCall> = {}): AgentCall {
    return {
      folder: path.join(this.root, 'calls', String(++this.#calls)),
      agent: this.agent,
      role: 'implement',
      shape: 'implement',
      writes: true,
      attempt: 1,
      story: { id: 'S1', title: 'Greet', body: '', criteria: [{ text: 'It greets' }] },
      prompt: 'Do the story.',
      cwd: this.cwd,
      checkout: path.join(this.root, 'checkout'),
      variables: { TIDEMILL_SLOT: '3' },
      access: this.access(),
      allowance: {},
      overageAllowed: false,
      readPinned: async (file) => (file in this.pinned ? Buffer.from(this.pinned[file]) : undefined),
      settings: this.settings,
      ...overrides,
    };
  }

  access(): JobAccess {
    return {
      read: [],
      write: [this.cwd],
      home: this.root,
      checkout: path.join(this.root, 'checkout'),
      store: path.join(this.root, 'store'),
      repositories: [this.cwd],
      ports: [],
      server: [],
      denialLog: path.join(this.root, 'denials.log'),
    };
  }

  /** What the sandbox has refused its calls. */
  denials() {
    return this.read(this.access().denialLog)?.trim().split('\n') ?? [];
  }

  call(overrides: Partial<AgentCall> = {}, signal = new AbortController().signal) {
    return runAgent(this.request(overrides), signal);
  }

  path(file: string) {
    return path.resolve(this.cwd, file);
  }

  read(file: string) {
    return existsSync(this.path(file)) ? readFileSync(this.path(file), 'utf8') : undefined;
  }

  write(file: string, content: string) {
    mkdirSync(path.dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), content);
  }

  /** Puts a file in both the base and the worktree. */
  commit(file: string, content: string) {
    this.write(file, (this.pinned[file] = content));
  }

  progress({ folder }: AgentCall): Progress[] {
    const lines = this.read(path.join(folder, 'progress.jsonl'))?.split('\n').filter(Boolean) ?? [];
    return lines.map((line) => JSON.parse(line));
  }
}

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

/** For the current test, whose changes to the environment are undone with it. */
export function openTestAgent(): TestAgent {
  const bench = new TestAgent();
  const { env } = process;
  process.env = { ...env };
  cleanUps.push(async () => {
    process.env = env;
    await endJobs(bench.root);
    rmSync(bench.root, { recursive: true, force: true });
  });
  return bench;
}

/** A real CLI that sees nothing of this machine's own logins. */
export async function openCli(name: CliName) {
  const model = await startModelServer([{ reply: OK }]);
  const cli = await prepareCli(name, model.url);
  cleanUps.push(model.close, cli.remove);
  const bench = openTestAgent();
  bench.agent = cli.agent;
  process.env = cli.env;
  return { bench, model };
}

export async function openConfinedCli(name: CliName) {
  need('bwrap');
  const { bench, model } = await openCli(name);
  bench.settings = CONFINED;
  return { bench, model, home: process.env.HOME! };
}

/** Plays these hosts over https for the current test, behind what its CLI takes for the user's proxy. */
export async function openProviders(model: ModelServer, hosts: string[], routes?: Routes) {
  const proxy = await startModelProxy(model.url, hosts, routes);
  cleanUps.push(proxy.close);
  Object.assign(process.env, proxy.env);
  return proxy;
}

export function isRunning(marker: string) {
  return execFileSync(need('ps'), ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).includes(marker);
}
