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

test("in a monorepo's package, init and backlog take that package's, and init names a commit convention", () => {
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
  expect(tidemill(a, ['init']).stderr).toMatch(/commitlint.*commitMessage/);
  expect(read(root, 'tidemill.yaml')).toMatch(
    /^backlog: apps\/a\/TODO.md$[^]*cd apps\/a && cargo test[^]*# commitMessage:/m,
  );
  expect(tidemill(root, ['backlog']).stdout).toContain('Ebb');
  expect(tidemill(root, ['doctor']).stdout).toContain('commitMessage');
  expect(tidemill(b, ['init']).stdout).toMatch(/left as it is[^]*cd apps\/b && go vet/);
});
