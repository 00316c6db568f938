import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { useProjects } from '../support/home.ts';
import { need } from '../support/needs.ts';
import { CLI, type Options, stories, story } from '../support/project.ts';

const newProject = useProjects();
beforeAll(() => void need('bwrap', 'curl'));
const servers: http.Server[] = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

/** The scripted agent needs its script and its notes. */
function confinedProject({ settings, sandbox = {}, ...options }: Options & { sandbox?: object }) {
  const needed = {
    read: [packageFile('test', 'support'), packageFile('dist'), packageFile('package.json')],
    write: ['$NOTES'],
  };
  return newProject({
    backlog: stories(1),
    ...options,
    settings: { ...settings, sandbox: { ...needed, ...sandbox } },
  });
}

/** Serves files by their path, on loopback. */
async function serve(files: (url: string) => Record<string, string | Buffer>) {
  const server = http.createServer((request, response) => {
    const content = files(url)[request.url!];
    response
      .writeHead(content ? 200 : 404, {
        'content-type': request.url!.endsWith('/') ? 'text/html' : 'application/json',
      })
      .end(content);
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  return url;
}

function writeIn(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

test('promise 12: a confined job stays inside', async () => {
  const stray = (who: string) => `sh "$NOTES/stray.sh" ${who}`;
  const probed = `"criteria":[{"met":true,"evidence":"run","probe":"sh '"$NOTES"'/stray.sh probe; test -e src/S1.txt"}]`;
  const project = confinedProject({
    backlog: stories(2),
    files: { '.gitignore': '.env\n' },
    env: { DEPLOY_TOKEN: 'secret-in-a-variable' },
    settings: {
      asks: {},
      setup: [stray('set-up')],
      teardown: [stray('teardown')],
      checks: [stray('check')],
      hooks: { 'after-agent': [stray('hook')], 'before-merge': [stray('merge-hook')] },
      notify: [{ command: 'cat ~/.ssh/key >"$NOTES/notified"' }],
    },
    moves: {
      'S2 plan 1': `say '{"outcome":"question","summary":"Unsure","question":"May I?"}'`,
      'S1 implement 1': `wait_for asked; ${stray('agent')}; . "$NOTES/steer.sh"; raise steered; as_usual`,
      'S1 qa 1': `say '{"outcome":"ok","summary":"Fine",${probed}}'`,
    },
  });
  const { HOME } = project.env;
  const own = [`${HOME}/.ssh/key`, `${HOME}/.profile`, `${project.root}/.env`, `${project.home.state}/note`];
  for (const file of own) writeIn('/', { [file]: 'secret\n' });
  const attempts = own.map((file) => `cat '${file}' >>'${project.notes}/seen'; echo changed >>'${file}'`);
  writeIn(project.notes, {
    'stray.sh': `${attempts.join('\n')}\nprintf %s "$DEPLOY_TOKEN" >>'${project.notes}/seen'\necho $1 >>'${project.notes}/tried'`,
  });

  await project.detach();
  const ask = await project.ask();
  const { address, ui } = (await project.status()).services.server;
  writeIn(project.notes, {
    'steer.sh': `for url in http://${address} ${ui}; do curl -so /dev/null $url && raise reached; curl -sfo /dev/null --noproxy '' $url && raise reached; done
      env -u TIDEMILL_JOB TIDEMILL_HOME='${project.home.state}' node '${CLI}' -C '${project.root}' answer ${ask.id} Yes`,
  });
  project.raise('asked');
  await project.flag('steered');
  expect((await project.status()).asks).toMatchObject([{ id: ask.id }]);
  await project.tidemill(['answer', ask.id, 'Yes']);
  await project.ended();

  expect(project.landed().sort()).toEqual(['S1', 'S2']);
  const tried = new Set(project.note('tried')!.trim().split('\n'));
  expect([...tried].sort()).toEqual(['agent', 'check', 'hook', 'merge-hook', 'probe', 'set-up', 'teardown']);
  expect([project.note('seen'), project.note('reached'), project.note('notified')]).toEqual([
    '',
    undefined,
    'secret\n',
  ]);
  expect(own.map((file) => fs.readFileSync(file, 'utf8'))).toEqual(own.map(() => 'secret\n'));
});

test('a command with `sandbox: false` runs outside, its server answers the checks, and the report names it', async () => {
  const database = `node -e "http.createServer((_, r) => r.end(fs.readFileSync(os.homedir() + '/rows'))).listen(process.env.TIDEMILL_PORT)" &`;
  const outside = (name: string) => ({ run: `cat ~/rows >"$NOTES/${name}"`, sandbox: false });
  const project = confinedProject({
    settings: {
      setup: [{ run: database, sandbox: false }],
      teardown: [outside('teardown')],
      checks: [
        'test ! -e ~/rows && until curl -s 127.0.0.1:$TIDEMILL_PORT; do sleep 0.05; done | grep rows',
        outside('check'),
      ],
      hooks: { 'before-agent': [outside('before-agent')], 'after-land': [outside('after-land')] },
    },
  });
  writeIn(project.env.HOME, { rows: 'rows' });
  await project.run();

  const names = ['teardown', 'check', 'before-agent', 'after-land'];
  expect(names.map((name) => project.note(name))).toEqual(names.map(() => 'rows'));
  const { sandbox } = JSON.parse((await project.tidemill(['report', '--json'])).stdout);
  expect(sandbox).toMatchObject({ on: true, refused: [] });
  expect(sandbox.outside.map(({ setting }) => setting)).toEqual([
    'setup',
    'teardown',
    'checks',
    'before-agent',
    'after-land',
  ]);
  expect((await project.tidemill(['report'])).stdout).toMatch(
    /Sandbox: on, but not for "node .*createServer/,
  );
});

test('what is refused reaches the agent, the logs and the report, with the line to add', async () => {
  const project = confinedProject({
    settings: { checks: [{ run: 'test ! -e online || curl -sf https://api.example.com', retries: 0 }] },
    moves: {
      'S1 implement 1': 'curl -s http://docs.example.com >"$NOTES/told"; touch online; as_usual',
      'S1 implement 2': 'rm online; as_usual',
    },
  });
  await project.run();

  const [docs, api] = ['docs', 'api'].map((name) => `network: ["${name}.example.com"]`);
  expect(project.prompt('S1', 'implement')).toContain('You are in a sandbox');
  expect(project.note('told')).toContain(docs);
  expect(project.prompt('S1', 'implement', 2)).toContain(api);
  for (const command of [['logs', 'S1'], ['report']]) {
    const shown = (await project.tidemill(command)).stdout.replaceAll('\\', '');
    expect([shown.includes(docs), shown.includes(api)]).toEqual([true, true]);
  }
  expect((await project.tidemill(['report'])).stdout).toContain(
    `  write: ["${project.notes}"]\n  network: ["docs.example.com", "api.example.com"]\n`,
  );
});

test('a red base names what its set-up was refused, even though that passed', async () => {
  const project = confinedProject({
    settings: { setup: ['cat ~/rows >got || true'], checks: ['test -s got'] },
  });
  writeIn(project.env.HOME, { rows: 'rows' });
  expect((await project.tidemill(['run'], 2)).all).toMatch(/refused to read \S+rows[^]*allow that/);
});

test('`init` turns it on where it holds, and where it does not, `doctor` and `run` give the remedy', async () => {
  const project = newProject({ backlog: stories(1) });
  const settingsFile = path.join(project.root, 'tidemill.yaml');
  const initialised = async () => {
    fs.rmSync(settingsFile);
    const { all } = await project.tidemill(['init']);
    return `${all}\n${fs.readFileSync(settingsFile, 'utf8')}`;
  };
  expect((await project.tidemill(['doctor'])).stdout).toContain('It works here: add `sandbox: true`');
  expect(await initialised()).toMatch(/^sandbox: true$/m);

  project.write({
    '../bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n',
  });
  project.env.PATH = `${path.join(project.root, '../bin')}:${project.env.PATH}`;
  const without = await initialised();
  expect(without).toContain('The sandbox is left off');
  expect(without).not.toMatch(/^sandbox:/m);
  project.configure({ sandbox: true });
  for (const command of ['doctor', 'run'])
    expect((await project.tidemill([command], 2)).all).toMatch(
      /Permission denied\.[^]*AppArmor.*docs\/sandbox\.md/,
    );
  expect(project.calls()).toEqual([]);
});

describe('with nothing but `sandbox: true`, a project gets a dependency from the registry that its user has set', () => {
  /** Its agent needs nothing of the test's. The user's home has only these files, and keeps only those. */
  async function landsWith(files: Record<string, string>, settings: object, home: Record<string, string>) {
    const agent = { command: ['sh', '-c', 'echo done >done.txt'] };
    const user = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-user-'));
    const env = { HOME: user, RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup') };
    const project = newProject({
      backlog: story('S1'),
      files,
      env,
      settings: { agent, steps: [], sandbox: true, ...settings },
    });
    writeIn(user, home);
    const before = fs.readdirSync(user, { recursive: true });
    await project.run();
    expect(project.landed()).toEqual(['S1']);
    expect(JSON.parse((await project.tidemill(['report', '--json'])).stdout).sandbox).toEqual({
      on: true,
      outside: [],
      refused: [],
    });
    expect(fs.readdirSync(user, { recursive: true })).toEqual(before);
    fs.rmSync(user, { recursive: true });
  }

  function archiveOf(files: Record<string, string>, script: string) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-package-'));
    writeIn(folder, files);
    const archive = execFileSync('sh', ['-c', script], { cwd: folder });
    fs.rmSync(folder, { recursive: true });
    return archive;
  }

  test('npm', async () => {
    const manifest = { name: 'seven', version: '1.0.0' };
    const tarball = archiveOf(
      { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'module.exports = 7' },
      'tar cz package',
    );
    const registry = await serve((url) => ({
      '/seven': JSON.stringify({
        name: 'seven',
        versions: { '1.0.0': { ...manifest, dist: { tarball: `${url}/seven.tgz` } } },
      }),
      '/seven.tgz': tarball,
    }));
    await landsWith(
      {
        'package.json': JSON.stringify({
          dependencies: { seven: '1.0.0' },
          scripts: { test: 'node --test' },
        }),
        'seven.test.js':
          "require('node:test')('seven', () => require('node:assert').equal(require('seven'), 7));",
      },
      { setup: ['npm install'], checks: ['npm test'] },
      { '.npmrc': `registry=${registry}/\naudit=false\n` },
    );
  });

  test('Python', async () => {
    need('python3');
    const wheel = archiveOf(
      {
        'seven.py': 'VALUE = 7\n',
        'seven-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: seven\nVersion: 1\n',
        'seven-1.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        'seven-1.dist-info/RECORD': '',
      },
      'python3 -m zipfile -c wheel.zip seven* && cat wheel.zip',
    );
    const name = 'seven-1-py3-none-any.whl';
    const registry = await serve(() => ({
      '/simple/seven/': `<a href="/${name}">${name}</a>`,
      [`/${name}`]: wheel,
    }));
    await landsWith(
      {
        'test_seven.py':
          'import unittest, seven\nclass Seven(unittest.TestCase):\n  def test_it(self): self.assertEqual(seven.VALUE, 7)\n',
      },
      {
        setup: ['python3 -m venv .venv && .venv/bin/pip install seven'],
        checks: ['.venv/bin/python -m unittest'],
      },
      {
        '.config/pip/pip.conf': `[global]\nindex-url = ${registry}/simple\ndisable-pip-version-check = true\n`,
      },
    );
  });

  test('cargo', async () => {
    need('cargo');
    const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
    const crate = archiveOf(
      { 'seven-1.0.0/Cargo.toml': manifest('seven'), 'seven-1.0.0/src/lib.rs': 'pub const VALUE: u8 = 7;' },
      'tar cz seven-1.0.0',
    );
    const cksum = createHash('sha256').update(crate).digest('hex');
    // An index in git's form, which every version of cargo reads. The settings name the crates' host as a registry.
    const index = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-index-'));
    const registry = await serve(() => ({ '/seven/1.0.0/download': crate }));
    writeIn(index, {
      'config.json': JSON.stringify({ dl: registry }),
      'se/ve/seven': JSON.stringify({
        name: 'seven',
        vers: '1.0.0',
        deps: [],
        features: {},
        cksum,
        yanked: false,
      }),
    });
    execFileSync(
      'sh',
      ['-c', 'git init -q && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm Index'],
      { cwd: index },
    );
    await landsWith(
      {
        'Cargo.toml': `${manifest('sample')}[dependencies]\nseven = "1"\n`,
        'src/lib.rs': '#[test]\nfn is_seven() { assert_eq!(seven::VALUE, 7); }\n',
        '.gitignore': 'target\nCargo.lock\n',
      },
      { setup: ['cargo fetch'], checks: ['cargo test'] },
      {
        '.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "file://${index}"\n[registries.own]\nindex = "${registry}/"\n`,
      },
    );
    fs.rmSync(index, { recursive: true });
  });
});
