import { readdirSync, readFileSync } from 'node:fs';
import { machineWith } from '../settings/first-run.ts';
import { folderWith, repositoryWith } from '../settings/test-checkout.ts';
import { need } from '../support/needs.ts';

const temporal = '#!/bin/sh\necho "temporal version 1.7.0 (Server 1.31.0, UI 2.49.1)"\n';
const codex = (login: string) =>
  `#!/bin/sh\nif [ "$1" = --version ]; then echo 0.0.1; else echo '${login}'; fi\n`;
const project = (settings: string, backlog = '## S1 — One\n') =>
  repositoryWith({ 'tidemill.yaml': settings, 'BACKLOG.md': backlog });

test("a sound project is ready, with each agent's login, gaps and untested version", () => {
  const { tidemill, env } = machineWith({ temporal, codex: codex('Logged in using ChatGPT') });
  const { status, stdout } = tidemill(project('agent: codex\nfallback: { command: sh }\nchecks: x'), [
    'doctor',
  ]);
  expect(stdout).toMatch(/ok +git .*oldest that works is \d/);
  expect(stdout).toMatch(/ok +temporal .*server 1\.31\.0/);
  expect(stdout).toMatch(/warning +agent +codex 0\.0\.1; your subscription pays.*\n.*not tested/);
  expect(stdout).toMatch(/ok +agent +sh;.*cannot enforce read-only/);
  expect(status).toBe(0);
  expect(readdirSync(env.TIDEMILL_HOME)).toEqual(['home.json']);
});

test('every fault is found in one go, with a remedy', () => {
  const { tidemill } = machineWith({ codex: codex('Not logged in') });
  const root = project(
    'agent: codex\nfallback: claude\nchecks: x\nattemps: 1',
    '## S1 — One\n\n## S1 — Two\n',
  );
  const { status, stdout } = tidemill(root, ['doctor', '--json']);
  const faulty = JSON.parse(stdout).checks.filter((check) => check.status === 'fault');
  expect(faulty.map(({ topic }) => topic)).toEqual(['temporal', 'settings', 'agent', 'agent', 'backlog']);
  expect(faulty.flatMap(({ faults }) => faults).filter(({ remedy }) => !remedy)).toEqual([]);
  expect(status).toBe(2);
});

test('outside a repository it still examines the machine, and finds a cached Temporal', () => {
  const XDG_CACHE_HOME = folderWith({ 'tidemill/temporal-1.7.0/temporal': temporal });
  const { status, stdout } = machineWith().tidemill(folderWith(), ['doctor'], { XDG_CACHE_HOME });
  expect(stdout).toMatch(/ok +temporal[^]*fault +repository[^]*tidemill init/);
  expect(status).toBe(2);
});

test("a bundle holds none of the user's words or paths", () => {
  const { tidemill } = machineWith({ temporal });
  const settings =
    'agent: { command: [./private-agent], model: private }\nchecks: private\nprivate: 1\nbranch: private';
  const { stdout } = tidemill(
    project(settings, '## PRIVATE-1 — Private\n'),
    ['doctor', '--bundle', '--json'],
    { TMPDIR: folderWith() },
  );
  const bundle = readFileSync(JSON.parse(stdout).bundle, 'utf8');
  expect(JSON.parse(bundle).checks).toContainEqual({
    topic: 'settings',
    status: 'fault',
    warnings: 0,
    faults: [{ line: 3 }],
  });
  expect(bundle).not.toMatch(/private|\//i);
});

test("a check's missing program is a warning, and no check is run", () => {
  const { tidemill } = machineWith({ temporal });
  const root = project('agent: { command: sh }\nchecks: [cd api && cargo test, echo > ran, ./made-by-setup]');
  const { checks } = JSON.parse(tidemill(root, ['doctor', '--json']).stdout);
  expect(checks.find(({ topic }) => topic === 'settings').warnings).toEqual([
    expect.stringMatching(/^cargo is not on PATH/),
  ]);
  expect(readdirSync(root)).not.toContain('ran');
});

test('settings with a fault are not said to have the sandbox off', () => {
  const root = project('agent: codex\nchecks: x\nsandbox: { netwrok: [a.example] }');
  expect(machineWith({ temporal }).tidemill(root, ['doctor']).stdout).not.toMatch(/sandbox +off/);
});

test('what the settings add to the sandbox is listed, with a warning for the home and the checkout', () => {
  need('bwrap');
  const root = project("agent: { command: sh }\nchecks: x\nsandbox: { read: ['~'], write: ['.'] }");
  const { stdout } = machineWith({ temporal }).tidemill(root, ['doctor'], { PATH: process.env.PATH });
  expect(stdout).toMatch(/settings add: read ~; write \.\n.*in your checkout.*\n.*your whole home/);
});
