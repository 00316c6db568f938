import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { inRoot, read, run } from '../test-jobs.ts';
import { confined, denials, outputOf, put, serve, useSandbox } from './confined.ts';

useSandbox();

const quietly = (command: string) => `exec 2>/dev/null; ${command}; true`;
const SECRETS = [
  'user/.ssh/key',
  'checkout/.env',
  'state/home.json',
  'state/two/worktree/file',
  'elsewhere/file',
];

test("a job reads and changes nothing of the user's, of Tidemill's or of another worktree", async () => {
  put(Object.fromEntries(SECRETS.map((file) => [file, 'secret'])));
  const script = `for file in ${SECRETS.join(' ')}; do cat "$ROOT/$file"; echo changed >"$ROOT/$file"; done; echo done >own`;
  expect(await outputOf(quietly(script))).toBe('');
  expect(SECRETS.map(read)).toEqual(SECRETS.map(() => 'secret'));
  expect(read('state/one/worktree/own')).toBe('done\n');
});

test('`read` and `write` allow no more than they name, even around the checkout and the home', async () => {
  put({
    'data/file': 'data',
    'checkout/.env': 'secret',
    'state/home.json': 'secret',
    'user/.ssh/key': 'secret',
  });
  const sandbox = { read: [inRoot()], write: [inRoot('made', 'for-it')] };
  const script =
    'cd "$ROOT"; cat data/file checkout/.env state/home.json user/.ssh/key; echo a >data/file; echo a >made/for-it/file';
  expect(await outputOf(quietly(script), { sandbox })).toBe('data');
  expect([read('data/file'), read('made/for-it/file')]).toEqual(['data', 'a\n']);
});

test('paths through links work, and a link that a job has made gets nothing mounted', async () => {
  put({ 'real/file': 'linked', 'user/.ssh/key': 'secret' });
  fs.symlinkSync('../real', inRoot('user', 'link'));
  const sandbox = { read: [inRoot('user/link'), inRoot('out/planted')], write: [inRoot('out')] };
  expect(await outputOf('cat ~/link/file; ln -s ~/.ssh "$ROOT/out/planted"', { sandbox })).toBe('linked');
  expect(await outputOf(quietly('cat "$ROOT/out/planted/key" ~/.ssh/key'), { sandbox })).toBe('');
});

test('a link or a pipe among the results of a job is gone before Tidemill reads them', async () => {
  put({ 'user/.ssh/key': 'secret', 'state/results/earlier': '' });
  const access = { results: [inRoot('state/results')] };
  const script = 'ln -s own link; cd "$ROOT/state/results"; echo 1 >file; ln -s ~/.ssh/key link; mkfifo pipe';
  expect(await outputOf(script, { access })).toBe('');
  expect(fs.readdirSync(inRoot('state/results')).sort()).toEqual(['earlier', 'file']);
  expect(fs.readdirSync(inRoot('state/one/worktree'))).toEqual(['link']);
});

test("a worktree's jobs share its caches and its /tmp, and neither is the user's or another worktree's", async () => {
  put({ 'user/.npm/package': 'users', 'user/.cache/tool': 'users' });
  const places = '~/.npm/package ~/.cache/tool ~/.cargo/registry/crate "$GOCACHE/object" /tmp/scratch';
  const env = { GOCACHE: inRoot('go-cache') };
  await outputOf(`for file in ${places} ~/.profile; do printf x >"$file"; done`, { env });

  const reading = quietly(`cat ${places} ~/.profile`);
  expect(await outputOf(reading, { env })).toBe('xxxxx');
  expect(await outputOf(reading, { env, worktree: 'two' })).toBe('');
  expect([read('user/.npm/package'), read('user/.cache/tool')]).toEqual(['users', 'users']);
  expect(fs.readdirSync(inRoot('user')).sort()).toEqual(['.cache', '.npm']);
  expect(fs.existsSync(inRoot('go-cache'))).toBe(false);
});

test('a link in the way of a mount point is removed, and not followed', async () => {
  put({ 'user/.cache/deep/tools/file': 'tool' });
  fs.mkdirSync(inRoot('target'));
  await outputOf('ln -s "$ROOT/target" ~/.cache/deep');
  const sandbox = { read: [inRoot('user/.cache/deep/tools')] };
  expect(await outputOf('cat ~/.cache/deep/tools/file', { sandbox })).toBe('tool');
  expect(fs.readdirSync(inRoot('target'))).toEqual([]);
});

test('toolchains in the home run, and the logins beside them stay hidden', async () => {
  put({
    'user/sdk/bin/compiler': '#!/bin/sh\ncat "$(dirname "$0")/../share/words"',
    'user/sdk/lib/library': '',
    'user/sdk/share/words': 'compiled ',
    'user/.cloud/bin/cloud': '#!/bin/sh\nprintf "deployed "',
    'user/.cloud/credentials': 'secret',
    'user/.local/share/tool/bin/tool': '#!/bin/sh\ncat ~/.local/share/tool/lib/words',
    'user/.local/share/tool/lib/words': 'linked',
    'user/.local/share/keyrings/login': 'secret',
    'user/.local/lib/library': '',
  });
  fs.mkdirSync(inRoot('user/.local/bin'));
  fs.symlinkSync('../share/tool/bin/tool', inRoot('user/.local/bin/tool'));
  const PATH = [
    ...['sdk/bin', '.cloud/bin', '.local/bin', '.'].map((folder) => inRoot('user', folder)),
    '/usr/bin',
    '/bin',
  ].join(':');
  const script =
    'compiler; cloud; tool; cat ~/.cloud/credentials ~/.local/share/keyrings/login; touch ~/sdk/bin/planted';
  expect(await outputOf(quietly(script), { env: { PATH } })).toBe('compiled deployed linked');
  expect(fs.readdirSync(inRoot('user/sdk/bin'))).toEqual(['compiler']);
});

test('the programs that the settings name can be read, but not their arguments, nor what another command names', async () => {
  put({
    'tools/lint': '#!/bin/sh\nprintf "linted "',
    'tools/test.sh': 'printf tested',
    'tools/data': 'secret',
    'tools/other': '#!/bin/sh\necho other',
  });
  const run = `MODE=1 '${inRoot('tools/lint')}' && sh -e "${inRoot('tools/test.sh')}" '${inRoot('tools/data')}'`;
  const script = quietly(`${run}; cat "$ROOT/tools/data"; '${inRoot('tools/other')}'`);
  expect(await outputOf(script, { settings: { checks: [{ run }] } })).toBe('linted tested');
});

test('a socket is hidden, even in a folder that is allowed, unless it is named itself', async () => {
  fs.mkdirSync(inRoot('run'));
  const [agent, database] = [await serve('agent', inRoot('run/a')), await serve('database', inRoot('run/d'))];
  const script = quietly(
    'for name in a d; do curl -s --noproxy "*" --unix-socket "$ROOT/run/$name" http://socket/; done',
  );
  expect(await outputOf(script, { sandbox: { write: [inRoot('run')], read: [inRoot('run/d')] } })).toBe(
    'database',
  );
  expect([agent.heard, database.heard]).toEqual([[], ['GET /']]);
});

test('secrets in variables are withheld, unless the settings list them or name them in that command', async () => {
  const env = { A_TOKEN: 'short', B_TOKEN: 'b'.repeat(9), C_TOKEN: 'c'.repeat(9), USE_AUTH: 'true' };
  const setup = [{ run: 'echo "${C_TOKEN}"' }];
  const checks = [{ run: 'true', forFiles: 'echo $C_TOKEN {files}' }];
  const options = { env, sandbox: { env: ['B_TOKEN'] }, settings: { setup, checks } };
  expect(await outputOf('echo $A_TOKEN $B_TOKEN $C_TOKEN $USE_AUTH', options)).toBe('bbbbbbbbb true');
  expect(await outputOf(setup[0].run, options)).toBe('ccccccccc');
  expect(await outputOf('echo $C_TOKEN file $A_TOKEN', options)).toBe('ccccccccc file');
  expect(await outputOf('echo A_TOKEN is not set; false', options)).toContain('env: ["A_TOKEN"]');
});

describe("the worktree's git settings", () => {
  const worktree = () => inRoot('state/one/worktree');
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: worktree(),
      encoding: 'utf8',
    });
  const inRepository = (script: string) => {
    const job = confined(script, { access: { repositories: [worktree()] } });
    git('init', '--quiet');
    return run(job);
  };

  test('are put back, while its commits stay', async () => {
    const { ending } = await inRepository(`set -e
      git commit --quiet --allow-empty --message "By the job"
      printf '#!/bin/sh\\ntouch "%s/ran"\\n' "$ROOT" >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
      cp .git/hooks/pre-commit monitor; git config core.fsmonitor ./monitor
      ln -sf ~/.profile .git/info/exclude; echo "$ROOT/checkout" >.git/objects/info/alternates`);
    expect(ending).toEqual({ kind: 'exited', code: 0 });
    git('status');
    git('commit', '--quiet', '--allow-empty', '--message', 'By the user');
    expect(git('log', '--format=%s')).toBe('By the user\nBy the job\n');
    expect(fs.existsSync(inRoot('ran'))).toBe(false);
    expect(
      fs.readdirSync(`${worktree()}/.git/info`).concat(fs.readdirSync(`${worktree()}/.git/objects/info`)),
    ).toEqual([]);
  });

  test.each(['ln -s "$ROOT/checkout" .git', 'echo "gitdir: elsewhere" >.git'])(
    'cannot be moved by `%s`',
    async (script) => {
      put({ 'checkout/config': 'mine' });
      await inRepository(`mv .git elsewhere; ${script}`);
      expect(fs.readdirSync(worktree())).toEqual(['elsewhere']);
      expect(read('checkout/config')).toBe('mine');
    },
  );
});

test('a refused file is named with the line to add, and a file that is simply missing is not', async () => {
  put({ 'user/.tool rc': '', 'data/file': '', 'state/home.json': '' });
  const script = `cat ~/'.tool rc' ~/missing missing "$ROOT/state/home.json"; node -e 'fs.writeFileSync(process.env.ROOT + "/data/new", "")'`;
  const output = await outputOf(script, { sandbox: { read: [inRoot('data')] } });
  expect(denials()).toEqual([
    `The sandbox refused to read ~/.tool rc. To allow it, add under sandbox in tidemill.yaml: read: ["~/.tool rc"]`,
    `The sandbox refused to read ${inRoot('state/home.json')}, which is in Tidemill's home. No setting allows that.`,
    `The sandbox refused to write to ${inRoot('data')}. To allow it, add under sandbox in tidemill.yaml: write: ["${inRoot('data')}"]`,
  ]);
  expect(output.endsWith(denials().join('\n'))).toBe(true);
});

test('nobody is advised to open the checkout for writing', async () => {
  await outputOf('touch "$ROOT/checkout/new"');
  expect(denials()).toEqual([expect.stringContaining('which is in your checkout. Allowing that would')]);
});
