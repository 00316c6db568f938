import { readSettings } from '../../../src/settings/index.ts';
import { branchesOf } from '../../../src/settings/rules/branches.ts';
import { locateForge } from '../../../src/settings/rules/forge-location.ts';
import { pinRules } from '../../../src/settings/rules/pin.ts';
import { folderWith, git, refusalOf, repositoryWith } from '../test-checkout.ts';

const SETTINGS = 'agent: { command: [sh] }\nchecks: [true]\n';
const read = (more: string) => readSettings(folderWith({ 'tidemill.yaml': SETTINGS + more }));

async function locate(more: string, remotes: Record<string, string>) {
  const root = repositoryWith({});
  for (const [name, url] of Object.entries(remotes)) git(root, 'remote', 'add', name, url);
  return locateForge(root, 'main', (await read(more)).basics);
}

beforeAll(() => {
  process.env.TIDEMILL_HOME = folderWith();
});

test.each([
  ['', 'https://me:secret@github.com/acme/shop.git', 'github', 'https://api.github.com'],
  ['', 'git@github.com:acme/shop.git', 'github', 'https://api.github.com'],
  ['forge: { use: github }', 'ssh://git@code.test:22/acme/shop', 'github', 'https://code.test/api/v3'],
  ['forge: { use: forgejo }', 'http://secret@code.test:3000/acme/shop', 'gitea', 'http://code.test:3000'],
])('%j with the remote %s', async (more, origin, use, url) => {
  expect(await locate(`tracker:\n${more}`, { origin })).toEqual({
    forge: { use, url, repository: 'acme/shop', remote: 'origin' },
  });
});

test.each(['upstream', 'company'])('a fork pushes to itself, and starts from %s', async (name) => {
  const remotes = { origin: 'https://github.com/me/shop', [name]: 'https://github.com/acme/shop' };
  const more = name === 'upstream' ? '' : 'forge: { repository: acme/shop }';
  expect(await locate(`pullRequests:\n${more}`, remotes)).toMatchObject({
    forge: { repository: 'acme/shop', remote: 'origin', forkOwner: 'me' },
    base: `${name}/main`,
  });
});

test('issues need no remote, and Linear no forge', async () => {
  expect(await locate('tracker:\nforge: { use: github, repository: a/b }', {})).toMatchObject({
    forge: { repository: 'a/b' },
  });
  expect(await locate('tracker: { use: linear, team: ENG }', {})).toBeUndefined();
});

test.each([
  ['tracker:', { origin: 'https://code.test/acme/shop' }, /what kind of forge code\.test is.*\n.*forge\.use/],
  ['tracker:', {}, /forge\.use, forge\.url, forge\.repository/],
  ['pullRequests:\nforge: { use: github, repository: a/b }', {}, /no remote to push to/],
  ['pullRequests:\nforge: { remote: fork }', { origin: 'https://github.com/a/b' }, /no such remote/],
  [
    'pullRequests:\nforge: { repository: acme/b }',
    { origin: 'https://github.com/me/b' },
    /no remote leads there/,
  ],
])('%j with the remotes %j is refused', async (more, remotes, message) => {
  expect(await refusalOf(locate(more, remotes))).toMatch(message);
});

test.each([
  ['tracker: { use: linear }', 'needs a team'],
  ['tracker: { use: forge, command: [x] }', 'both use and command'],
  ['tracker: { team: ENG }', 'only for Linear'],
  ['tracker: { env: [X] }', 'only for a program'],
  ['tracker:\nbacklog: TODO.md', 'Both backlog and tracker'],
])('%j is a conflict', async (more, cause) => {
  expect((await read(more)).faults).toMatchObject([{ cause: expect.stringContaining(cause) }]);
});

test.each([
  ['base: origin/main', 'tidemill/origin/main'],
  ['base: origin/main\ntracker:', 'tidemill/main'],
  ['base: upstream/main\npullRequests:', 'tidemill/main'],
  ['base: release/2\npullRequests:', 'tidemill/release/2'],
])('%j lands on %s', async (more, branch) => {
  expect(branchesOf((await read(more)).basics, 'main').branch).toBe(branch);
});

test("with pull requests, a run starts from the forge's branch, and says what that leaves out", async () => {
  const other = repositoryWith({ 'tidemill.yaml': `${SETTINGS}pullRequests:\n` });
  const root = repositoryWith({
    'tidemill.yaml': `${SETTINGS}pullRequests:\nforge: { use: github, repository: a/b }\n`,
    'BACKLOG.md': `## S1 — One\n\n- Repo: \`${other}\`\n`,
  });
  const remote = folderWith();
  git(remote, 'init', '--bare');
  git(root, 'remote', 'add', 'origin', remote);
  const pin = () =>
    pinRules({
      dir: root,
      task: { kind: 'backlog', selection: { stories: [], waves: [] }, fixBaseline: false },
    });
  expect(await refusalOf(pin())).toContain('need a base that the forge has');

  git(root, 'push', 'origin', 'main');
  git(root, 'commit', '--allow-empty', '-m', 'Local');
  const { rules, warnings } = await pin();
  const baseCommit = git(root, 'rev-parse', 'HEAD^');
  expect(rules.repositories['.']).toMatchObject({ base: 'origin/main', baseCommit, branch: 'tidemill/main' });
  expect(rules.repositories[other]).toMatchObject({
    base: 'main',
    settings: { serviceTokens: expect.arrayContaining(['GH_TOKEN']) },
  });
  expect(warnings.join('\n')).toMatch(/leaves out 1 commit[^]*sandbox is off[^]*only for this repository/);
});
