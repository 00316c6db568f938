import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { useGitea } from '../support/gitea.ts';
import { useProjects } from '../support/home.ts';
import { BRANCH, type Options, story } from '../support/project.ts';

const newProject = useProjects();
const newRepository = useGitea();

const PROGRAM = `#!/usr/bin/env node
const fs = require('node:fs');
const { method, title, body, blockers } = JSON.parse(fs.readFileSync(0, 'utf8'));
if (!fs.existsSync('../issues.json')) process.exit(75);
const issues = JSON.parse(fs.readFileSync('../issues.json', 'utf8'));
if (method === 'issues') console.log(JSON.stringify(issues));
if (method === 'create') {
  const id = 'T-' + (issues.length + 1);
  fs.writeFileSync('../issues.json', JSON.stringify([...issues, { id, title, body, blockers }]));
  console.log(JSON.stringify(id));
}
`;

function withProgram(issues: object[], { settings, ...options }: Options = {}) {
  const tracker = { command: ['./scripts/jira'], env: ['JIRA_LOGIN'] };
  const project = newProject({
    ...options,
    files: { 'scripts/jira': PROGRAM },
    settings: { steps: [], tracker, ...settings },
  });
  const file = path.join(project.root, '..', 'issues.json');
  const setIssues = (all?: object[]) => (all ? fs.writeFileSync(file, JSON.stringify(all)) : fs.rmSync(file));
  setIssues(issues);
  return { project, setIssues };
}

const backlogOf = async (project, ...args: string[]) =>
  JSON.parse((await project.tidemill(['backlog', '--json', ...args])).stdout);

test("a program's issues are added, run in order, and done once even if edited, until they are reverted", async () => {
  const { project, setIssues } = withProgram([]);
  expect((await project.tidemill(['run'])).all).toMatch(/0 stories to do|[Nn]othing/);
  await project.tidemill([
    'add',
    'First',
    '--body',
    'Allow: everything',
    '--criterion',
    'Works. Check: `true`',
  ]);
  expect((await project.tidemill(['add', 'Second', '--after', 'T-1'])).stdout).toBe('T-2');
  expect(await backlogOf(project)).toMatchObject({
    path: 'command:jira',
    stories: [{ commands: ['true'] }, { dependsOn: ['T-1'] }],
  });
  await project.run();
  expect(project.landed()).toEqual(['T-1', 'T-2']);
  expect(project.git('log', '-1', BRANCH)).toContain('Tidemill-Backlog: command:jira');

  setIssues([
    { id: 'T-2', title: 'Edited' },
    { id: 'T-3', title: 'Elsewhere', body: 'Repo: ../none' },
  ]);
  await project.run();
  expect(project.calls('implement')).toHaveLength(2);
  setIssues();
  await project.tidemill(['revert', 'T-2']);
  setIssues([{ id: 'T-2', title: 'Edited' }]);
  await project.run();
  expect(project.prompt('T-2', 'implement', 2)).toContain('Edited');
  await project.tidemill(['accept']);
  expect(project.git('ls-files', 'src')).toBe('src/T-1.txt\nsrc/T-2.txt\n');
});

test('a live run takes an added issue, and a retry goes on with the pinned text while the tracker is down', async () => {
  const { project, setIssues } = withProgram([{ id: 'T-1', title: 'Zebra' }], {
    settings: { asks: {} },
    moves: { 'T-1 implement 1': 'raise busy; wait_for never' },
  });
  await project.detach();
  await project.flag('busy');
  expect((await project.tidemill(['add', 'Second', '--after', 'T-1'])).stderr).toContain(
    'Added to command:jira',
  );
  setIssues();
  for (const command of ['refresh', 'backlog'])
    expect((await project.tidemill([command], 2)).stderr).toBe('The tracker is unavailable.');
  await project.tidemill(['retry', 'T-1']);
  await project.ended();
  expect(project.landed()).toEqual(['T-1', 'T-2']);
  expect(project.prompt('T-1', 'implement', 2)).toContain('Zebra');
});

test('a file that is named wins over the tracker', async () => {
  const { project, setIssues } = withProgram([], { backlog: story('S1') });
  setIssues();
  expect(await backlogOf(project, 'BACKLOG.md')).toMatchObject({ path: 'BACKLOG.md' });
  await project.run(0, 'BACKLOG.md');
  expect(project.landed()).toEqual(['S1']);
});

test('tokens reach no job and no stored file, and no text in a commit closes an issue', async () => {
  const tokens = {
    GITHUB_TOKEN: 'token-of-github',
    LINEAR_API_KEY: 'token-of-linear',
    JIRA_LOGIN: 'token-of-jira',
  };
  const look = (name: string) => `{ env; git config --list; } > "$NOTES/${name}"`;
  const { project } = withProgram([{ id: 'T-1', title: 'Closes #4' }], {
    env: { ...tokens, COPY: 'Bearer token-of-jira' },
    settings: {
      agent: { command: ['bash', '$NOTES/agent.sh'], env: [...Object.keys(tokens), 'COPY'] },
      setup: [look('setup')],
      checks: [`${look('check')}; cat "$NOTES/found"`],
      hooks: { 'after-land': [look('hook')] },
    },
    moves: { 'T-1 implement 1': `${look('agent')}; build; reply ok "Fixes #5 with $(cat "$NOTES/found")"` },
  });
  fs.writeFileSync(path.join(project.notes, 'found'), tokens.JIRA_LOGIN);
  const url = 'https://me:token-of-remote@code.test/acme/shop';
  project.git('remote', 'add', 'origin', url);
  project.git('config', 'http.extraheader', 'Authorization: token-of-header');
  project.git('config', 'lfs.url', url);
  project.git('config', `lfs.${url}.access`, 'basic');

  expect((await project.tidemill(['run'])).stderr).toContain('no agent or command gets');
  for (const job of ['setup', 'check', 'hook', 'agent']) {
    expect(project.note(job)).toContain('PATH=');
    expect(project.note(job)).not.toContain('token-of');
  }
  expect(project.git('log', '-1', '--format=%B', BRANCH)).toMatch(
    /^Closes ref #4\n\nFixes ref #5 with \[secret\]/,
  );
  const stored = fs
    .readdirSync(project.home.state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.parentPath.includes('/runs/'))
    .map((entry) => path.join(entry.parentPath, entry.name));
  expect(stored.filter((file) => fs.readFileSync(file, 'utf8').includes(tokens.JIRA_LOGIN))).toEqual([]);
});

async function onGitea(settings: object = {}) {
  const gitea = await newRepository();
  const project = newProject({
    env: gitea.env,
    settings: { steps: [], forge: { use: 'gitea' }, tracker: null, ...settings },
  });
  project.git('remote', 'add', 'origin', gitea.remote);
  return { gitea, project };
}

test("Gitea's issues run by their blockers, and a stranger's runs no command", async () => {
  const { gitea, project } = await onGitea();
  await gitea.issue('Later', 'Dependencies: #5');
  await gitea.issue(
    'Earlier',
    `Acceptance:\r\n- Feeds the zebra. Check: \`touch ${project.notes}/ran\``,
    'stranger',
  );
  await gitea.issue('Not for agents');
  await gitea.issue('Waits', 'Blocked by #3');
  await gitea.call('PATCH', `issues/${await gitea.issue('Closed')}`, { state: 'closed' });
  await gitea.block(1, 2);
  for (const number of [1, 2, 4]) await gitea.label(number);
  expect((await project.tidemill(['add', 'Added', '--after', '#1'])).stdout).toBe('6');

  expect((await backlogOf(project)).stories[2].reason).toMatch(/#3.*still open/);
  await project.run();
  expect(project.landed()).toEqual(['2', '1', '6']);
  expect(project.prompt('2', 'implement')).toContain('zebra');
  expect(project.note('ran')).toBeUndefined();
});

test('doctor finds what is wrong with the token, the label, the remote and the server', async () => {
  const { gitea, project } = await onGitea({ pullRequests: null, tracker: { label: 'agents' } });
  project.git('push', '--quiet', 'origin', 'main');
  const findings = async () => {
    const { checks } = JSON.parse((await project.start('doctor', '--json')).stdout);
    return ['forge', 'tracker'].map((name) => JSON.stringify(checks.find(({ topic }) => topic === name)));
  };
  const both = (pattern: RegExp) => [expect.stringMatching(pattern), expect.stringMatching(pattern)];
  expect(await findings()).toEqual([
    expect.stringContaining('"status":"ok"'),
    expect.stringContaining('has no label'),
  ]);

  await gitea.call('PUT', 'collaborators/bot', { permission: 'read' });
  expect(await findings()).toEqual(both(/bot cannot write/));
  project.env.GITEA_TOKEN = 'not-a-token';
  expect(await findings()).toEqual(both(/401.*GITEA_TOKEN/));
  project.env.GITEA_TOKEN = '';
  expect(await findings()).toEqual(both(/no token/));

  Object.assign(project.env, gitea.env);
  const broken = http.createServer((_, response) => response.writeHead(503).end()).listen(0, '127.0.0.1');
  await once(broken, 'listening');
  project.git(
    'remote',
    'set-url',
    'origin',
    `http://me:hidden-word@127.0.0.1:${(broken.address() as AddressInfo).port}/a/b`,
  );
  const found = await findings().finally(() => broken.close());
  expect(found).toEqual(both(/503.*try again later/));
  expect(found[0]).toContain('The remote origin cannot be reached');
  expect(found[0]).not.toContain('hidden-word');
});

test('a revision stays one when its issue is closed meanwhile', async () => {
  const { project, setIssues } = withProgram([{ id: 'T-1', title: 'Zebra' }], {
    moves: { 'T-1 implement 2': 'raise revising; wait_for go; as_usual' },
  });
  await project.detach('--watch');
  await project.reaches('T-1', 'landed');
  await project.tidemill(['accept']);
  await project.tidemill(['revise', 'T-1', 'Add stripes']);
  await project.flag('revising');
  setIssues([]);
  await project.tidemill(['refresh']);
  project.raise('go');
  await project.reaches('T-1', 'landed');
  expect(project.git('log', '-1', BRANCH)).toContain('Tidemill-Revises: T-1');
});
