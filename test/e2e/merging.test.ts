import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { BRANCH, ids, stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

/** Holds each story until all have a worktree, so that they start from the same base. */
const together = (count: number) => `raise $story; for id in ${ids(count).join(' ')}; do wait_for $id; done`;

test('promise 1: landed means proven', async () => {
  const project = newProject({
    backlog: stories(4),
    settings: {
      steps: [],
      attempts: 1,
      asks: {},
      checks: [
        'if [ -e src/S2.txt ] && [ -e src/S4.txt ]; then echo "S4 calls what S2 removed"; exit 1; fi; git rev-parse HEAD^{tree} >> "$NOTES/green"',
      ],
    },
    moves: {
      'S1 implement *': `${together(4)}; wait_for checked-out; as_usual`,
      'S? implement 1': `${together(4)}; wait_for held; as_usual`,
      'S? implement 2': 'mv src/$story.txt src/adapted.txt',
    },
  });
  await project.detach();
  await project.flag('S1');

  // While S1 cannot land, the others gather into one batch, and someone commits to the branch.
  project.git('switch', '--quiet', BRANCH);
  project.raise('checked-out');
  const ask = await project.ask();
  expect(ask.text).toContain('checked out');
  project.raise('held');
  await until('a batch', async () =>
    (await project.status()).stories.every(({ state }) => state === 'merging'),
  );
  project.write({ unproven: 'Foreign work\n' });
  project.commit('Claim S3\n\nTidemill-Story: S3');
  project.git('switch', '--quiet', 'main');
  const run = project.tidemill(['run']);
  await project.tidemill(['approve', ask.id]);
  expect((await run).all).toMatch(/set aside on refs\/tidemill\//);

  expect(project.landed().sort()).toEqual(ids(4));
  expect(project.calls()).toHaveLength(5);
  const culprit = project.landed().at(-1)!;
  expect(project.prompt(culprit, 'implement', 2)).toContain('S4 calls what S2 removed');
  expect(project.hasSaved('Foreign work')).toBe(true);
  const ours = project
    .git('reflog', '--format=%T %gs', BRANCH)
    .split('\n')
    .filter((line) => line && !line.includes('Claim S3'));
  expect(ours.length).toBeGreaterThan(2);
  for (const line of ours) expect(project.note('green')).toContain(line.split(' ')[0]);
});

test('promise 3: nothing is lost', async () => {
  const project = newProject({
    backlog: stories(2),
    files: { '.gitignore': '.env\n' },
    settings: { steps: [], attempts: 1, copy: ['.env'], checks: ['test -e .env && test ! -e broken'] },
    moves: {
      'S1 *': 'git config core.hooksPath .husky; git stash drop; git branch mine; git push --all; as_usual',
      'S2 *': 'echo "Half an idea" > broken; exit 1',
    },
  });
  project.write({ 'README.md': 'Stashed\n' });
  project.git('stash');
  project.write({ 'README.md': 'Staged\n' });
  project.git('add', 'README.md');
  project.write({ 'README.md': 'Unstaged\n', 'notes.txt': 'Untracked\n', '.env': 'MODE=test\n' });
  project.write({ '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
  const checkout = () => [
    ...['README.md', 'notes.txt', '.env', '.git/config', '.git/index', '.git/HEAD'].map((file) =>
      fs.readFileSync(path.join(project.root, file), 'latin1'),
    ),
    project.git('stash', 'list'),
    project.git('for-each-ref', 'refs/heads/m*'),
  ];
  const before = checkout();
  await project.run(1);

  expect(checkout()).toEqual(before);
  expect(project.git('diff', '--name-only', 'main', BRANCH)).toBe('BACKLOG.md\nsrc/S1.txt\n');
  expect(project.hasSaved('Half an idea')).toBe(true);
});

test('stories in conflict over one file are resolved one at a time, and judged again', async () => {
  const project = newProject({
    backlog: stories(3),
    files: { 'list.txt': 'first\n' },
    settings: { steps: ['qa'], attempts: 1 },
    moves: {
      '* implement *': `${together(3)}; echo $story >> list.txt`,
      '* resolve *': "perl -ni -e 'print unless /^[<=>|]{7}/' list.txt",
    },
  });
  await project.run();

  expect(project.landedFile('list.txt')).toBe(`first\n${project.landed().join('\n')}\n`);
  expect(project.calls('resolve')).toHaveLength(2);
  expect(project.calls('qa')).toHaveLength(5);
});

test('landed lines are dropped neither by a resolution nor by a fresh start, and foreign ticks are not believed', async () => {
  const project = newProject({
    backlog: stories(2),
    files: { 'list.txt': 'first\n' },
    settings: { steps: [], attempts: 3 },
    moves: {
      '* diagnose *': 'as_usual',
      '*': `${together(2)}; printf 'first\\n%s\\n' $story > list.txt; echo $n > $story.try`,
    },
  });
  const { stories: rows } = await project.run(1);
  const [winner] = project.landed();
  const loser = rows.find(({ id }) => id !== winner);

  expect(loser).toMatchObject({ state: 'parked', reason: expect.stringContaining('drops lines') });
  expect(project.calls('diagnose')).toHaveLength(1);

  project.git('switch', '--quiet', BRANCH);
  project.write({ 'BACKLOG.md': project.landedFile('BACKLOG.md').replace('todo', 'done') });
  project.commit('Call it done');
  project.git('switch', '--quiet', 'main');
  project.script({ '*': `printf 'first\\n${winner}\\n%s\\n' $story > list.txt` });
  await project.run();
  expect(project.landed()).toEqual([winner, loser.id]);
  expect(project.git('log', '--format=%s', BRANCH)).not.toContain('Call it done');
});
