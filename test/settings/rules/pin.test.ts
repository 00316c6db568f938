import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { findProject } from '../../../src/client/runs/find-project.ts';
import { pinRules } from '../../../src/settings/rules/pin.ts';
import { changedSources, loadRules, saveRules } from '../../../src/settings/rules/stored-rules.ts';
import { rulesFile } from '../../../src/system/home-layout.ts';
import { rememberProject } from '../../../src/system/projects.ts';
import { folderWith, git, refusalOf, repositoryWith, write } from '../test-checkout.ts';

const SETTINGS = 'agent: { command: [sh] }\nchecks: [true]\n';
const FILES = { 'tidemill.yaml': SETTINGS, 'BACKLOG.md': '## S1 — One\n\n## S2 — Two\n' };
const taskFor = (stories: string[] = []) => ({
  kind: 'backlog',
  selection: { stories, waves: [] },
  fixBaseline: false,
});
const pin = (dir: string, options = {}) => pinRules({ dir, task: taskFor(), ...options });
const repository = (more = '', files = {}) =>
  repositoryWith({ ...FILES, 'tidemill.yaml': SETTINGS + more, ...files });

beforeAll(() => {
  process.env.TIDEMILL_HOME = folderWith();
});

test('a clean checkout is pinned from any of its folders, with no warning', async () => {
  const root = repository('', { 'docs/next.md': '## N1 — Next\n' });
  const { project, rules, warnings } = await pin(path.join(root, 'docs'), {
    file: 'next.md',
    concurrency: 9,
  });
  expect(project).toMatchObject({ root, branch: 'tidemill/main' });
  expect(rules).toMatchObject({
    settings: { concurrency: 9, checkConcurrency: 9 },
    repositories: { '.': { root, base: 'main', baseCommit: git(root, 'rev-parse', 'HEAD') } },
    backlog: { path: 'docs/next.md', stories: [{ id: 'N1' }] },
    ticks: true,
  });
  expect(warnings).toEqual([]);
});

test('faults in settings, agents, prompts, branches and the backlog come at once', async () => {
  const root = repositoryWith({
    'tidemill.yaml': `agent: { command: [no-such-agent] }\nchecks: [true]\nconcurency: 2\nbranch: a..b\nprompts:\n  qa: { add: gone.md }\n  plan: { replace: plan.md }\n`,
    'plan.md': 'Plan.\n{{#story}}\n',
    'BACKLOG.md': '## S1 — One\n\n- Dependencies: S9\n',
  });
  const message = await refusalOf(pin(root));
  for (const part of [
    /yaml:1: .*no-such-agent/,
    /yaml:3: .*concurency/,
    /yaml:4: "a\.\.b"/,
    /yaml:6: .*gone\.md/,
    /plan\.md:2: .*Unclosed section/,
    /BACKLOG\.md:\d: .*S9/,
  ]) {
    expect(message).toMatch(part);
  }
});

test.each([
  ['a detached HEAD', '', ['checkout', '--detach'], /HEAD is detached/],
  ['no commit', '', ['checkout', '--orphan', 'new'], /no commit yet/],
  ['a branch that is the base', 'branch: main', ['status'], /is also the base/],
  ['a branch in the way', '', ['branch', 'tidemill'], /beside the branch "tidemill"/],
  ['an unknown base', 'base: nowhere', ['status'], /nowhere/],
  ['an agent with no program', 'fallback: command', ['status'], /names no program/],
  ['a script that is not executable', 'fallback: { command: ./BACKLOG.md }', ['status'], /chmod \+x/],
])('refuses %s', async (_, settings, command, message) => {
  const root = repository(settings);
  git(root, ...command);
  expect(await refusalOf(pin(root))).toMatch(message);
});

test('refuses a folder that is no repository, a missing filter and an unknown story', async () => {
  expect(await refusalOf(pin(folderWith()))).toMatch(/not in a git repository[^]*tidemill init/);
  expect(await refusalOf(pin(repository(), { task: taskFor(['S7']) }))).toMatch(/S7/);
  const root = repository('', { '.gitattributes': '*.bin filter=vault\n', 'a.bin': 'x' });
  git(root, 'config', 'filter.vault.smudge', 'no-such-filter');
  git(root, 'config', 'filter.vault.required', 'true');
  expect(await refusalOf(pin(root))).toMatch(/filter "vault"/);
});

test('warns of what the run leaves out or cannot do', async () => {
  const root = repository();
  write(root, {
    'tidemill.yaml': 'agent: { command: [sh] }\nchecks: []\nbudget: { usd: 1 }\n',
    'BACKLOG.md': '## S3 — Three\n',
    'notes.txt': '',
  });
  const { rules, warnings } = await pin(root);
  expect(rules.ticks).toBe(true);
  expect(warnings).toEqual(
    [/uncommitted changes: notes\.txt\.$/, /No checks/, /dollar budget/].map((part) =>
      expect.stringMatching(part),
    ),
  );
});

test('an ignored backlog is not ticked, and a goal needs none', async () => {
  const root = repository('backlog: BACKLOG.md', { '.gitignore': 'BACKLOG.md\n' });
  expect(await pin(root)).toMatchObject({
    rules: { ticks: false },
    warnings: expect.arrayContaining([expect.stringMatching('will not be marked done')]),
  });
  const { rules, warnings } = await pin(root, { task: { kind: 'goal', goal: 'More', fixBaseline: false } });
  expect([rules.backlog.path, rules.backlog.stories, warnings]).toEqual(['goal', [], []]);
});

test("the repository's agent scripts run from the checkout, and its prompts are pinned", async () => {
  const more = `fallback: { command: [./agent.sh, a.md] }\nroles: { qa: { command: [sh, -e, agent.sh] } }
prompts: { qa: { replace: a.md, add: b.md } }\nstages: { name: docs, kind: write, prompt: b.md }`;
  const root = repository(more, { 'agent.sh': '#!/bin/sh\n', 'a.md': 'A {{story.id}}\r\n', 'b.md': 'B' });
  const { settings, prompts } = (await pin(root)).rules;
  expect(settings.fallback?.command).toEqual([path.join(root, 'agent.sh'), 'a.md']);
  expect(settings.roles.qa?.members[0].command).toEqual(['sh', '-e', path.join(root, 'agent.sh')]);
  expect(prompts['.']).toMatchObject({ qa: 'A {{story.id}}\n\nB\n', 'stage:docs': 'B\n' });
});

test('each repository that stories name has one name, and rules of its own', async () => {
  const other = repositoryWith({ 'tidemill.yaml': `${SETTINGS}branch: landing` });
  const name = `../${path.basename(other)}`;
  const backlog = [name, other, 'src/..'].map((where, i) => `## S${i} — Work\n\n- Repository: ${where}\n`);
  const root = repository('', { 'BACKLOG.md': backlog.join('\n') });
  const { rules } = await pin(root);
  expect(rules.backlog.stories.map((story) => story.repository)).toEqual([name, name, '.']);
  expect(rules.repositories).toEqual({
    '.': expect.anything(),
    [name]: expect.objectContaining({ root: other, branch: 'landing' }),
  });

  write(other, { 'tidemill.yaml': `${SETTINGS}oops: 1` });
  write(root, { 'BACKLOG.md': `${backlog[0]}\n## S4 — Lost\n\n- Repository: ../nowhere\n` });
  expect(await refusalOf(pin(root))).toMatch(/^\.\.\/my folder \w+\/tidemill\.yaml:3: [^]*BACKLOG\.md:5: S4/);
  expect(
    (
      await pin(
        repository('', {
          'BACKLOG.md': '## S1 — Old\n\n- Repository: ../nowhere\n- Status: done\n\n## S2 — New\n',
        }),
      )
    ).rules.backlog.stories,
  ).toHaveLength(2);
});

test('stored rules are private, notice edits, and refuse a newer format', async () => {
  const root = repository();
  const { project, rules } = await pin(root);
  const id = await saveRules(project, rules);
  const file = rulesFile(project, id);
  expect(await saveRules(project, (await pin(root)).rules)).toBe(id);
  expect(await loadRules(project, id)).toEqual(rules);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  expect(await changedSources(rules)).toEqual([]);
  write(root, { 'BACKLOG.md': '## S3 — Three\n' });
  expect(await changedSources(rules)).toEqual([path.join(root, 'BACKLOG.md')]);

  writeFileSync(file, readFileSync(file, 'utf8').replace('"version":1', '"version":2'));
  expect(await refusalOf(loadRules(project, id))).toMatch(/newer Tidemill/);
  expect(await refusalOf(loadRules(project, 'other'))).toMatch(/missing or damaged/);
});

test("a command means the current base's project, or else the one that ran last", async () => {
  const root = repository();
  const runOn = async (branch: string, at: number) => {
    git(root, 'checkout', '-B', branch);
    const { project, rules } = await pin(root);
    utimesSync(path.dirname(rulesFile(project, await saveRules(project, rules))), at, at);
    return rememberProject(project);
  };
  const unused = await findProject(root);
  const [main, next] = [await runOn('main', 1000), await runOn('next', 2000)];
  expect(main).toEqual({ ...unused, repository: expect.anything() });

  git(root, 'checkout', '-b', 'tidemill/main');
  expect((await pin(root)).rules.repositories['.'].base).toBe('main');
  write(root, { 'tidemill.yaml': 'base: [broken' });
  expect(await findProject(root)).toEqual(main);
  git(root, 'checkout', '-b', 'third');
  expect(await findProject(root)).toEqual(next);
  expect(await refusalOf(findProject(folderWith()))).toMatch(/not in a git repository/);
});

test('the files of a locked filter are protected, and a backlog that is filtered gets no ticks', async () => {
  const root = repository('protect: [LICENSE]\n', {
    '.gitattributes': 'vault/** filter=git-crypt\nBACKLOG.md filter=tidy\n',
  });
  const { rules, warnings } = await pin(root);
  expect([rules.settings.protect, rules.ticks]).toEqual([['LICENSE', 'vault/**'], false]);
  expect(warnings).toEqual([
    expect.stringMatching(/locked.*git-crypt unlock/),
    expect.stringMatching('git filter'),
  ]);
});

test('a key that cannot sign is refused', async () => {
  const root = repository();
  git(root, 'config', 'commit.gpgSign', 'true');
  git(root, 'config', 'gpg.program', 'false');
  expect(await refusalOf(pin(root))).toMatch('cannot be signed');
});

test("in a package, its backlog is taken, or is said to be passed over for the settings' own", async () => {
  const root = repository('', { 'apps/a/TODO.md': '- [ ] Ebb\n', 'apps/a/src/TODO.md': 'Only prose.\n' });
  const dir = path.join(root, 'apps/a/src');
  expect(await pin(dir)).toMatchObject({
    rules: { backlog: { path: 'apps/a/TODO.md' }, ticks: true },
    warnings: [],
  });
  write(root, { 'tidemill.yaml': `${SETTINGS}backlog: BACKLOG.md\n` });
  expect((await pin(dir)).warnings).toEqual([expect.stringMatching('apps/a/TODO.md is not run')]);
});
