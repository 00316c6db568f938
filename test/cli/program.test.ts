import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createProgram } from '../../src/cli/program.ts';
import { SIGNALS } from '../../src/domain/user-signals.ts';
import { packageFile } from '../../src/system/package-files.ts';

const commands = createProgram().commands.map((command) => [command.name(), command]);

describe('docs/commands.md', () => {
  const page = readFileSync(packageFile('docs', 'commands.md'), 'utf8');
  const rows = [...page.matchAll(/^\| `tidemill (.+?)` +\|/gm)].map(([, usage]) => usage);

  test('has one row for each command, with exactly its arguments and flags', () => {
    const usages = commands.map(([name, { registeredArguments, options }]) => {
      const words = registeredArguments.map((argument) => {
        const word = argument.name().toUpperCase();
        return argument.required ? word : `[${word}]`;
      });
      const flags = options.map(
        ({ long, flags }) => `[${long}${/ <\w+>/.exec(flags)?.[0].replace(/[<>]/g, '').toUpperCase() ?? ''}]`,
      );
      return [name, ...words, ...flags].join(' ');
    });
    const runFlags = [...page.matchAll(/^\| `(--.+?)` +\|/gm)].map(([, flag]) => `[${flag}]`).join(' ');
    expect(rows.map((row) => row.replace('[FLAGS]', runFlags)).sort()).toEqual(usages.sort());
  });
});

test.each(commands)('the help for %s has examples that parse', async (name, command) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = [...help.matchAll(/^ {2}tidemill (.+)$/gm)];
  expect(examples).not.toHaveLength(0);
  for (const [, example] of examples) {
    const program = createProgram();
    let reached;
    program.commands.forEach((each) => each.action(() => (reached = each.name())));
    await program.parseAsync(example.match(/"[^"]*"|\S+/g), { from: 'user' });
    expect(reached).toBe(name);
  }
});

describe('the built command', () => {
  let folder;
  const tidemill = (args, env = {}) =>
    spawnSync(process.execPath, [packageFile('dist', 'tidemill.js'), ...args], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, TIDEMILL_HOME: path.join(folder, 'home'), ...env },
      encoding: 'utf8',
    });

  beforeAll(() => {
    folder = mkdtempSync(path.join(tmpdir(), 'tidemill-cli-'));
    spawnSync('git', ['init', '-q', '-b', 'main', path.join(folder, 'repo')]);
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test('says so if the current folder has been deleted', () => {
    const script = 'mkdir gone && cd gone && rmdir ../gone && "$@" status';
    const command = [process.execPath, packageFile('dist', 'tidemill.js')];
    const result = spawnSync('sh', ['-c', script, 'sh', ...command], { cwd: folder, encoding: 'utf8' });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('folder has been deleted') });
  });

  test.each([
    [['stauts'], /Did you mean .*status/],
    [['\u001b]0;title\u0007frob'], /unknown command 'frob'/],
    [['-C', '\u001b[2Jgone', 'status'], /\/gone is not a folder/],
    [['run', '--concurrency', '0'], /whole number/],
    [['run', '--until', 'true'], /--until needs --goal/],
    [['-C', 'missing', 'status'], /missing is not a folder/],
    [['-C', 'repo', 'approve', 'a-1'], /no open ask "a-1"/],
    [['-C', 'repo', 'report'], /No run yet/],
  ])('refuses %j with no stack', (args, cause) => {
    const { status, stdout, stderr } = tidemill(args);
    expect({ status, stdout, stderr }).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(cause),
    });
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  test.each(Object.keys(SIGNALS))('refuses %s inside a job', (name) => {
    const [, { registeredArguments }] = commands.find(([known]) => known === name);
    const { status, stderr } = tidemill([name, ...registeredArguments.map(() => 'x')], {
      TIDEMILL_JOB: 'job',
    });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('is for people') });
  });

  test('status before the first run succeeds, and starts nothing', () => {
    const { status, stdout } = tidemill(['-C', 'repo', 'status', '--json']);
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ run: null, services: { worker: null, server: null } });
  });
});
