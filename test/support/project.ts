// A user's repository, driven through the built CLI on a real Temporal server. Only the agent is scripted.
import { execa } from 'execa';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import type { Home } from './home.ts';
import { hostPid, signal, workerOf } from './processes.ts';
import { until } from './until.ts';

export const BRANCH = 'tidemill/main';
export const CLI = packageFile('dist', 'tidemill.js');
const AGENT = packageFile('test', 'support', 'agent.sh');

export interface Options {
  backlog?: string;
  files?: Record<string, string>;
  /** tidemill.yaml. Asks expire at once unless it says otherwise. In any string, `$NOTES` is the notes folder. */
  settings?: object;
  /** Shell for the agent, by a `case` pattern over "STORY ROLE N", where N counts that story's calls in that role. */
  moves?: Record<string, string>;
  env?: Record<string, string>;
  /** Turns the sandbox on, with what the scripted agent needs. */
  isConfined?: boolean;
}

export function story(id: string, labels: Record<string, string> = {}, criteria = [`${id} is built`]) {
  const lines = Object.entries({ Status: 'todo', ...labels }).map(
    ([label, value]) => `- **${label}:** ${value}`,
  );
  return [
    `## ${id} — Build ${id}`,
    '',
    ...lines,
    '- **Acceptance criteria:**',
    ...criteria.map((text) => `  - ${text}`),
    '',
    '',
  ].join('\n');
}

export const ids = (count: number) => Array.from({ length: count }, (_, index) => `S${index + 1}`);
export const stories = (count: number) =>
  ids(count)
    .map((id) => story(id))
    .join('');

export class Project {
  readonly root: string;
  /** Where the agent keeps its prompts, calls and flags. */
  readonly notes: string;
  readonly env: Record<string, string>;
  /** The Tidemill that its commands run: today's build, or a release's. */
  cli = CLI;
  /** What its commands are started through, such as `nsenter` for another host. */
  launcher: string[] = [];
  private readonly isConfined: boolean;
  private readonly running = new Set<{ kill(signal: NodeJS.Signals): unknown }>();

  constructor(
    readonly home: Home,
    { backlog, files, settings, moves, env, isConfined = false }: Options,
  ) {
    const folder = fs.mkdtempSync(path.join(home.folder, 'project-'));
    this.root = path.join(folder, 'the repo');
    this.notes = path.join(folder, 'notes');
    this.env = { ...home.env, ...env };
    this.isConfined = isConfined;
    fs.mkdirSync(this.root);
    fs.mkdirSync(this.notes);
    this.git('init', '--quiet', '--initial-branch=main');
    this.git('config', 'user.name', 'Tester');
    this.git('config', 'user.email', 'tester@example.com');
    this.script(moves);
    this.configure(settings);
    this.write({
      'README.md': 'A project\n',
      ...(backlog && { 'BACKLOG.md': `# Backlog\n\n${backlog}` }),
      ...files,
    });
    this.commit('Start');
  }

  /** Writes an agent with these moves, and gives it as a setting. Without a name, it is the project's usual agent. */
  script(moves: Options['moves'] = {}, name = 'agent') {
    const file = path.join(this.notes, `${name}.sh`);
    const arms = Object.entries(moves).map(
      ([pattern, shell]) => `${pattern.replaceAll(' ', '\\ ')})\n${shell}\n;;\n`,
    );
    fs.writeFileSync(
      file,
      `NOTES='${this.notes}'\n. '${AGENT}'\ncase "$story $role $n" in\n${arms.join('')}*) as_usual ;;\nesac\n`,
    );
    return { command: ['bash', file] };
  }

  configure(settings: object = {}) {
    const agent = { command: ['bash', path.join(this.notes, 'agent.sh')] };
    const sandbox = this.isConfined ? { read: [path.dirname(AGENT)], write: [this.notes] } : undefined;
    const all = { agent, checks: ['true'], asks: { timeout: '0s' }, sandbox, ...settings };
    this.write({ 'tidemill.yaml': JSON.stringify(all, null, 2).replaceAll('$NOTES', this.notes) });
  }

  write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      const file = path.join(this.root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
    }
  }

  git(...args: string[]) {
    return execFileSync('git', args, { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  commit(message: string) {
    this.git('add', '--all');
    this.git('commit', '--quiet', '--message', message);
  }

  /** Starts a command, whatever its exit code will be. */
  start(...args: string[]) {
    const options = {
      cwd: this.root,
      env: this.env,
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
      all: true,
    } as const;
    const [program, ...words] = [...this.launcher, process.execPath, this.cli, ...args];
    const command = execa(program, words, options);
    this.running.add(command);
    return command;
  }

  /** Runs a command that must end with this exit code. */
  async tidemill(args: string[], exitCode = 0) {
    const result = await this.start(...args);
    if (result.exitCode !== exitCode)
      throw new Error(`tidemill ${args.join(' ')} exited ${result.exitCode}, not ${exitCode}\n${result.all}`);
    return result;
  }

  /** Runs to the end, or attaches until then, and gives the final status. */
  async run(exitCode = 0, ...args: string[]) {
    return JSON.parse((await this.tidemill(['run', '--json', ...args], exitCode)).stdout);
  }

  async detach(...args: string[]) {
    await this.tidemill(['run', '--detach', ...args]);
  }

  async status() {
    return JSON.parse((await this.tidemill(['status', '--json'])).stdout);
  }

  /** Waits for the live run to end, and gives its final status. Unlike `run`, it never starts another. */
  async ended() {
    const { stdout } = await this.start('status', '--watch', '--json');
    return JSON.parse(stdout.split('\n').at(-1)!);
  }

  /** Waits for an open ask. */
  ask(matches = (ask) => Boolean(ask)) {
    return until('an ask', async () => (await this.status()).asks.find(matches));
  }

  /** Waits for a story to be in a state. */
  reaches(id: string, state: string) {
    return until(`${id} to be ${state}`, async () =>
      (await this.status()).stories.find((row) => row.id === id && row.state === state),
    );
  }

  /** The ids in the integration branch's trailers, oldest first. */
  landed() {
    if (!this.git('branch', '--list', BRANCH)) return [];
    return this.git('log', '--reverse', '--format=%(trailers:key=Tidemill-Story,valueonly)', BRANCH)
      .split('\n')
      .filter(Boolean);
  }

  landedFile(name: string) {
    return this.git('show', `${BRANCH}:${name}`);
  }

  /** Whether unlanded work under refs/tidemill/ has this text. */
  hasSaved(text: string) {
    return this.git('log', '--glob=refs/tidemill/*', '--oneline', `-S${text}`) !== '';
  }

  /** The agent's log, in order: "+ S1 plan" when a call starts, and "- S1 plan" when it ends. */
  timeline() {
    return (this.note('calls') ?? '')
      .split('\n')
      .filter(Boolean)
      .map((line) => line.replace(/ \d+$/, ''));
  }

  /** The calls made so far, such as "S1 plan", or only those that match. */
  calls(matching = '') {
    return this.timeline().flatMap((line) =>
      line.startsWith('+') && line.includes(matching) ? [line.slice(2)] : [],
    );
  }

  prompt(id: string, role: string, n = 1) {
    return this.note(`${id.replace(/[^\w-]/g, '_')}.${role}.${n}`);
  }

  note(name: string) {
    const file = path.join(this.notes, name);
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
  }

  /** Waits for the agent to raise a flag, and gives the pid in it. */
  async flag(name: string) {
    const pid = Number(await until(`the flag ${name}`, () => this.note(name)));
    const mark = this.isConfined && this.note(`.${name}.job`);
    return mark ? hostPid(mark, pid) : pid;
  }

  raise(name: string) {
    fs.writeFileSync(path.join(this.notes, name), `${process.pid}\n`);
  }

  /** Ends this project's commands and its worker, which would otherwise idle for a minute. */
  async leave() {
    for (const command of this.running) command.kill('SIGKILL');
    signal(await workerOf(this));
  }
}
