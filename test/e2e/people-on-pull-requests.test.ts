// What people do to a pull request behind Tidemill's back, on a real Gitea.
import { useGitea } from '../support/gitea.ts';
import { useProjects } from '../support/home.ts';
import { pullRequests, putOnForge } from '../support/on-forge.ts';
import { type Options, stories } from '../support/project.ts';

const newProject = useProjects();
const newRepository = useGitea();
const onGitea = async (options: Options) => putOnForge(newProject, await newRepository(), options);
const withoutCi = { pullRequests: pullRequests({ waitForCi: '0s' }) };

test('a revision that a merge has overtaken gets a pull request of its own', async () => {
  const { forge, project, pullOf, comment, fileOn } = await onGitea({
    backlog: stories(1),
    settings: withoutCi,
    moves: { 'S1 implement 2': 'raise revising; wait_for merged; as_usual' },
  });
  await project.detach('--watch');
  const first = await pullOf('S1');
  await forge.review(first.number, { verdict: 'comment', body: 'Mind the zebra' });
  await project.flag('revising');
  await forge.merge(first.number);
  project.raise('merged');
  await comment(first.number, 'comes in a pull request of its own');
  const second = await pullOf('S1', first.head.sha);
  expect(second.number).not.toBe(first.number);
  expect(fileOn(second.head.ref, 'src/S1.txt')).toBe('S1\nS1\n');
});

test('reviews between runs are all taken, a draft stays one, and another base stops it', async () => {
  const { forge, project, pullOf } = await onGitea({ backlog: stories(1), settings: withoutCi });
  await project.run();
  const { number } = await pullOf('S1');
  await forge.review(number, { verdict: 'request-changes', body: 'A zebra' });
  await forge.review(number, { verdict: 'request-changes', body: 'And a giraffe' });
  const comments = [{ path: 'src/S1.txt', line: 1, body: 'An okapi here' }];
  await forge.review(number, { verdict: 'approve', comments, user: 'owner' });
  await forge.call('PATCH', `pulls/${number}`, { title: 'WIP: Mine' });
  await project.run();
  expect(project.prompt('S1', 'implement', 2)).toMatch(/A zebra[^]*giraffe[^]*okapi/);
  expect(await pullOf('S1')).toMatchObject({ draft: true, body: expect.stringContaining('Revision of S1') });

  await forge.commit('release', { notes: 'Release\n' });
  await forge.call('PATCH', `pulls/${number}`, { base: 'release' });
  expect((await project.run(1)).run.reason).toContain('is now for release');
  expect((await forge.comments(number)).at(-1)).toContain('can get no further');
});

test.each([
  ['an amended commit is not pushed away', 'amend', 1, 'S1\n'],
  ["a person's resolution of a conflict stands", 'resolve', 0, 'mine\n'],
])('%s', async (_, deed, exitCode, text) => {
  const { forge, project, pullOf, fileOn } = await onGitea({ backlog: stories(1), settings: withoutCi });
  await project.run();
  const { head } = await pullOf('S1');
  await forge.commit('main', { 'src/S1.txt': 'base\n' });
  project.git('fetch', '--quiet', 'origin');
  project.git('switch', '--quiet', '--detach', head.sha);
  if (deed === 'resolve') project.git('merge', '--quiet', '--no-commit', '-Xours', 'origin/main');
  project.write({ 'theirs.txt': 'mine\n', 'src/S1.txt': text });
  project.git('add', 'theirs.txt', 'src');
  project.git('commit', '--quiet', '--no-edit', ...(deed === 'amend' ? ['--amend'] : []));
  project.git('push', '--quiet', '--force', 'origin', `HEAD:${head.ref}`);
  await forge.seen(head.ref, project.git('rev-parse', 'HEAD').trim());
  project.git('switch', '--quiet', 'main');

  await project.run(exitCode);
  expect([fileOn(head.ref, 'theirs.txt'), fileOn(head.ref, 'src/S1.txt')]).toEqual(['mine\n', text]);
});

test('a reverted story is taken out of a shared pull request', async () => {
  const { project, pullOf, fileOn } = await onGitea({
    backlog: stories(2),
    settings: { pullRequests: pullRequests({ per: 'run', waitForCi: '0s' }), concurrency: 1 },
  });
  await project.run();
  const { head } = await pullOf('S1');
  await project.tidemill(['revert', 'S2']);
  await project.tidemill(['run', '--story', 'S1']);
  expect(fileOn(head.ref, 'src')).toMatch(/\nS1.txt\n$/);
});

test('a rule that branches be up to date costs one push, and a bad token refuses the run', async () => {
  const { forge, project, withGreenCi } = await onGitea({
    backlog: stories(2),
    settings: { pullRequests: pullRequests({ merge: 'green' }) },
  });
  project.env.GITEA_TOKEN = 'mistyped-token';
  expect((await project.tidemill(['run'], 2)).all).toContain('Set GITEA_TOKEN');
  Object.assign(project.env, forge.env);

  const rule = { rule_name: 'main', enable_push: true, block_on_outdated_branch: true };
  await forge.call('POST', 'branch_protections', rule);
  const { heads } = await withGreenCi(project.run());
  expect((await forge.pulls()).map(({ merged }) => merged)).toEqual([true, true]);
  expect(heads).toBeLessThanOrEqual(3);
});
