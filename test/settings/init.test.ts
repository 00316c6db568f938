import { readFileSync } from 'node:fs';
import path from 'node:path';
import { machineWith } from './first-run.ts';
import { folderWith, git, repositoryWith } from './test-checkout.ts';

const read = (root: string, file: string) => readFileSync(path.join(root, file), 'utf8');

test('init writes settings for the installed agent, and a backlog that can be read', () => {
  const { tidemill } = machineWith({ codex: '#!/bin/sh\n' });
  const root = repositoryWith({ 'go.mod': '', 'pkg/a_test.go': '' });
  const { status, stdout } = tidemill(path.join(root, 'pkg'), ['init']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/go test[^]*tidemill run/);
  expect(read(root, 'tidemill.yaml')).toMatch(/^agent: codex$/m);
  expect(JSON.parse(tidemill(root, ['backlog', '--json']).stdout)).toMatchObject({
    stories: [{ id: 'DOC-1', state: 'open' }],
    warnings: [],
  });
});

test('init overwrites nothing', () => {
  const { tidemill } = machineWith();
  const root = repositoryWith({ 'tidemill.yaml': 'mine', 'BACKLOG.md': 'mine too' });
  expect(tidemill(root, ['init'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('left as it is'),
  });
  expect(git(root, 'status', '--porcelain')).toBe('');

  git(root, 'rm', 'tidemill.yaml');
  expect(tidemill(root, ['init']).stderr).toMatch(/No coding agent[^]*No test command/);
  expect(read(root, 'BACKLOG.md')).toBe('mine too');
});

test('init refuses a folder that is no repository', () => {
  expect(machineWith().tidemill(folderWith(), ['init'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('git init'),
  });
});

test("in a monorepo's package, init and backlog take that package's, and init leaves the subject to the implementer", () => {
  const { tidemill } = machineWith();
  const root = repositoryWith({
    'commitlint.config.js': '',
    'apps/a/Cargo.toml': '',
    'apps/a/TODO.md': '- [ ] Ebb\n',
    'apps/b/go.mod': '',
    'apps/b/TODO.md': '- [ ] Flow\n',
  });
  const [a, b] = [path.join(root, 'apps/a'), path.join(root, 'apps/b')];
  expect(tidemill(b, ['backlog']).stdout).toContain('Flow');
  expect(tidemill(a, ['init']).status).toBe(0);
  expect(read(root, 'tidemill.yaml')).toMatch(
    /^backlog: apps\/a\/TODO.md$[^]*cd apps\/a && cargo test[^]*^commitMessage: "\{subject\}\\n\\n\{summary\}"$/m,
  );
  expect(read(root, 'tidemill.yaml')).toMatch(/^overlap: allow$/m);
  expect(tidemill(root, ['backlog']).stdout).toContain('Ebb');
  expect(tidemill(root, ['doctor']).stdout).not.toContain('commitMessage');
  expect(tidemill(b, ['init']).stdout).toMatch(/left as it is[^]*cd apps\/b && go vet/);
});

test('init says where each check came from, and which definition it could not read', () => {
  const root = repositoryWith({
    'go.mod': '',
    'a_test.go': '',
    '.gitlab-ci.yml': 'vet:\n  script: [go vet ./..., staticcheck ./...]\n',
    '.github/workflows/broken.yml': 'on: push\njobs: [\n',
  });
  const { stdout, stderr } = machineWith().tidemill(root, ['init']);
  expect(stdout).toMatch(
    /checks +go vet \S+ +\(from .gitlab-ci.yml, job vet\)\n +go test.*\n +format +gofmt/,
  );
  expect(stderr).toMatch(
    /No checks were taken from .github\/workflows\/broken.yml.* line 3[^]*staticcheck is not on PATH/,
  );
  expect(read(root, 'tidemill.yaml')).toMatch(
    /^ {2}- go vet \S+ # from .gitlab-ci.yml[^]*^ {2}# - staticcheck/m,
  );
});

test("doctor warns if the story's title would break the rule for subjects", () => {
  const root = repositoryWith({ 'commitlint.config.js': '', 'tidemill.yaml': 'agent: claude\nchecks: []\n' });
  expect(machineWith().tidemill(root, ['doctor']).stdout).toMatch(/commitlint.*\{subject\}/);
});
