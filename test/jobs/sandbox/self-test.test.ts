import { build } from 'esbuild';
import { execa } from 'execa';
import fs from 'node:fs';
import which from 'which';
import { sandboxFault } from '../../../src/jobs/sandbox/self-test.ts';
import { packageFile } from '../../../src/system/package-files.ts';
import { inRoot } from '../test-jobs.ts';
import { put, useSandbox } from './confined.ts';

useSandbox();

const { PATH } = process.env;
afterEach(() => void (process.env.PATH = PATH));

function withBwrap(script: string) {
  put({ 'bin/bwrap': `#!/bin/bash\nreal=${which.sync('bwrap')}\n${script}` });
  process.env.PATH = `${inRoot('bin')}:${PATH}`;
}

test('it passes with the real bubblewrap', async () => {
  expect(await sandboxFault()).toBeUndefined();
});

test('a bubblewrap that is denied its namespaces gets the remedy', async () => {
  withBwrap('echo "bwrap: loopback: Failed RTM_NEWADDR" >&2; exit 1');
  expect(await sandboxFault()).toEqual({
    cause: 'The sandbox did not start: bwrap: loopback: Failed RTM_NEWADDR.',
    remedy: expect.stringContaining('AppArmor'),
  });
});

test.each([
  [
    'shows the whole machine',
    'for word; do [[ $word == --chdir ]] && words+=(--dev-bind / /); words+=("$word"); done; exec $real "${words[@]}"',
    'read a hidden file, and wrote outside its worktree, and reached a hidden socket',
  ],
  [
    'only runs the command',
    'while [[ $1 != -- ]]; do shift; done; exec "${@:2}"',
    'The sandbox did not start',
  ],
])('a bubblewrap that %s fails it', async (_, script, cause) => {
  withBwrap(script);
  expect((await sandboxFault())?.cause).toContain(cause);
});

test("it holds for an ordinary user, whose checks reach set-up's server and whose read-only folders are removed", async () => {
  // That user may not be able to read this checkout.
  const banner = {
    js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
  };
  const entryPoints = [packageFile('test/jobs/fixtures/ordinary-user.ts')];
  await build({
    entryPoints,
    outfile: inRoot('package/program.mjs'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner,
  });
  put({ 'package/package.json': '{}', 'user/.ssh/key': 'secret', 'state/worktree/.keep': '' });
  for (const file of ['job-runner.cjs', 'sandbox-listener.cjs'])
    fs.cpSync(packageFile('dist', file), inRoot('package/dist', file));

  const cwd = inRoot('state/worktree');
  const env = { PATH: '/usr/local/bin:/usr/bin:/bin', HOME: inRoot('user') };
  const access = {
    read: [process.execPath],
    write: [cwd],
    home: inRoot('state'),
    checkout: inRoot('checkout'),
    store: inRoot('state/store'),
    repositories: [],
    ports: [],
    server: [],
    denialLog: inRoot('denials'),
  };
  const requests = [
    {
      command: `'${process.execPath}' -e 'http.createServer((_, r) => r.end("served")).listen(80)' &`,
      keepsChildren: true,
    },
    {
      command:
        'cat ~/.ssh/key 2>/dev/null; mkdir -p ~/a/b; chmod 0 ~/a; until curl -s http://localhost; do sleep 0.02; done',
    },
  ].map((job, index) => ({
    ...job,
    cwd,
    env,
    access,
    folder: inRoot('state', String(index)),
    timeoutMs: 60_000,
  }));
  const settings = {
    setup: [],
    teardown: [],
    checks: [],
    waveChecks: [],
    hooks: {},
    limits: { logBytes: 1000 },
    sandbox: { read: [], write: [], network: [], env: [] },
  };

  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) await execa('chown', ['-R', '65534:65534', inRoot()]);
  const program = [inRoot('package/program.mjs'), JSON.stringify({ settings, requests })];
  const { stdout } = await execa(process.execPath, program, { ...user, cwd: '/', env, extendEnv: false });
  expect(JSON.parse(stdout)).toEqual({ uid: user.uid ?? process.getuid(), outputs: ['', 'served'] });
  expect(fs.existsSync(inRoot('state/1/sandbox'))).toBe(false);
});
