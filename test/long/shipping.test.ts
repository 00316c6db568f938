import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { story } from '../support/project.ts';

const newProject = useProjects();

test('stories are accepted during a run, replayed the next day, reverted, redone and published', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2') + story('S3', { Dependencies: 'S2' }),
    settings: { steps: [], commitMessage: 'feat({id}): {title}' },
    moves: { 'S3 implement 1': 'wait_for accepted; as_usual' },
  });
  const filesOn = (ref: string) => project.git('ls-tree', '--name-only', `${ref}:src`).trim().split('\n');
  await project.detach();
  await Promise.all([project.reaches('S1', 'landed'), project.reaches('S2', 'landed')]);
  await project.tidemill(['accept', 'S1']);
  expect(project.git('log', '-1', '--format=%an: %s')).toBe('Tester: feat(S1): Build S1\n');
  expect(filesOn('main')).toEqual(['S1.txt']);
  project.raise('accepted');
  await project.run();

  // The next day, the base has lost one story to a plain revert, and has work of the user's.
  const formerTip = project.git('rev-parse', 'tidemill/main').trim();
  project.git('revert', '--no-edit', 'HEAD');
  project.write({ 'src/mine.txt': 'mine\n' });
  project.commit('Work of my own');
  const { all } = await project.tidemill(['revert', 'S2', 'Stream the zebras']);
  expect(all).toMatch(/depend on S2.*S3/);
  expect(filesOn('tidemill/main')).toEqual(['S3.txt', 'mine.txt']);
  expect(project.git('for-each-ref', '--contains', formerTip, 'refs/tidemill/')).not.toBe('');

  await project.run();
  expect(project.calls().slice(3).sort()).toEqual(['S1 implement', 'S2 implement']);
  expect(project.prompt('S2', 'implement', 2)).toContain('Stream the zebras');
  expect(project.landedFile('BACKLOG.md')).not.toContain('todo');

  const remote = path.join(project.notes, 'remote.git');
  project.git('clone', '--quiet', '--bare', '--single-branch', '.', remote);
  project.git('remote', 'add', 'origin', remote);
  const gh = `#!/bin/sh\nprintf '%s\\n' "$@" > '${project.notes}/gh-arguments'\necho pull request 7\n`;
  fs.writeFileSync(path.join(project.notes, 'gh'), gh, { mode: 0o755 });
  project.env.PATH = project.notes + path.delimiter + project.env.PATH;
  const { stdout } = await project.tidemill(['accept', '--pr']);
  const [pushed] = /tidemill\/main-\w+/.exec(stdout)!;
  expect(stdout).toContain('pull request 7');
  const inRemote = (...args: string[]) => project.git('--git-dir', remote, ...args);
  expect(inRemote('rev-parse', `${pushed}^{tree}`)).toBe(project.git('rev-parse', 'tidemill/main^{tree}'));
  expect(inRemote('log', '--format=%s', `main..${pushed}`)).not.toContain('Revert');
  expect(project.note('gh-arguments')).toMatch(/--body\n[^]*## S3: Build S3[^]*S3 is built/);
});
