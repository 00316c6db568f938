import { useGitea } from '../support/gitea.ts';
import { useProjects } from '../support/home.ts';
import { pullRequests, putOnForge } from '../support/on-forge.ts';
import { type Options, stories, story } from '../support/project.ts';

const newProject = useProjects();
const newRepository = useGitea();
const onGitea = async (options: Options) => putOnForge(newProject, await newRepository(), options);

test('neighbouring ticks make no conflict, and a moved base costs no push', async () => {
  const { forge, project, fileOn, withGreenCi } = await onGitea({
    files: { 'TODO.md': '- [ ] A1: First\n- [ ] A2: Second\n- [ ] A3: Third\n' },
    settings: { backlog: 'TODO.md', order: 'any', pullRequests: pullRequests({ merge: 'green' }) },
  });
  const { result, heads } = await withGreenCi(project.run());

  expect((await forge.pulls()).map(({ merged }) => merged)).toEqual([true, true, true]);
  expect(fileOn('main', 'TODO.md').match(/\[x\]/g)).toHaveLength(3);
  // The last one may be pushed once more, with the ticks that were left out.
  expect(heads).toBeLessThanOrEqual(4);
  expect(project.calls('implement')).toHaveLength(3);
  expect(result.unaccepted).toEqual([]);
  expect(result.stories.map(({ pullRequest }) => pullRequest.state)).toEqual(['merged', 'merged', 'merged']);
});

test('a run ends with its pull requests open, and the next picks them up; a closed one blocks its dependant', async () => {
  const { forge, project, pullOf, withGreenCi } = await onGitea({
    backlog: stories(2) + story('S3', { Dependencies: 'S1' }) + story('S4', { Dependencies: 'S2' }),
    settings: { pullRequests: pullRequests() },
  });
  const { result: first } = await withGreenCi(project.run());
  const reasons = (status) =>
    Object.fromEntries(status.pullRequests.map((each) => [each.stories, each.reason]));
  expect(reasons(first)).toEqual({
    S1: 'Waits for a person to merge it',
    S2: 'Waits for a person to merge it',
    S3: 'Waits for S1 to be merged',
    S4: 'Waits for S2 to be merged',
  });

  await forge.allowMerges('merge');
  await forge.merge((await pullOf('S1')).number);
  await forge.close((await pullOf('S2')).number);
  const { result: second } = await withGreenCi(project.run(1));
  expect(reasons(second)).toMatchObject({
    S3: 'Waits for a person to merge it',
    S4: 'Needs S2, whose pull request is closed',
  });
  expect(await forge.pulls()).toHaveLength(3);
  expect(project.calls('implement')).toHaveLength(4);
  const report = JSON.parse((await project.tidemill(['report', '--json'])).stdout);
  expect(report.stories.map(({ pullRequest }) => pullRequest?.state)).toEqual([
    'merged',
    'closed',
    'open',
    undefined,
  ]);
});

test("a person's commit is kept through a revision, and through a conflict with the base", async () => {
  const { forge, project, pullOf, says, fileOn, comment } = await onGitea({
    backlog: stories(1),
    settings: { pullRequests: pullRequests({ merge: 'approved' }) },
  });
  await project.detach();
  const opened = await pullOf('S1');
  const theirs = await forge.commit(opened.head.ref, { 'theirs.txt': 'mine\n' });
  await forge.review(opened.number, { verdict: 'comment', body: 'Mind the zebra' });
  await comment(opened.number, 'Revised');
  const revised = await pullOf('S1', theirs);
  expect(fileOn(opened.head.ref, 'src/S1.txt')).toBe('S1\nS1\n');

  await forge.commit('main', { 'src/S1.txt': 'base\n' });
  const redone = await pullOf('S1', revised.head.sha);
  expect(project.prompt('S1', 'implement', 3)).toContain('Mind the zebra');
  await forge.review(opened.number, { verdict: 'approve' });
  await says('S1', 'Waits for CI');
  await forge.ci(redone.head.sha, 'success');
  expect((await project.ended()).run.exitCode).toBe(0);
  expect(fileOn('main', 'src/S1.txt')).toBe('base\nS1\n');
  expect(fileOn('main', 'theirs.txt')).toBe('mine\n');
  expect(project.git('rev-list', 'origin/main')).toContain(theirs);
  expect(project.calls('implement')).toHaveLength(3);
});

test('a revision that conflicts with the base is made again, and is not answered twice', async () => {
  const { forge, project, pullOf, comment, fileOn } = await onGitea({
    backlog: stories(1),
    settings: { pullRequests: pullRequests({ waitForCi: '0s' }) },
    moves: { 'S1 implement [23]': 'echo zebra >> animals; reply ok Added' },
  });
  await project.detach('--watch');
  const { number, head } = await pullOf('S1');
  await forge.review(number, { verdict: 'comment', body: 'Add a zebra' });
  await comment(number, 'Revised');
  const revised = await pullOf('S1', head.sha);
  await forge.commit('main', { animals: 'okapi\n' });
  await pullOf('S1', revised.head.sha);
  expect(fileOn(head.ref, 'animals')).toBe('okapi\nzebra\n');
  expect(await forge.comments(number)).toHaveLength(1);
});

test('silence, red CI on the base and on an old head start no revision, and rounds are bounded', async () => {
  const { forge, project, pullOf, says, comment } = await onGitea({
    backlog: stories(1),
    settings: { asks: {}, pullRequests: pullRequests({ merge: 'green', waitForCi: '1s', rounds: 1 }) },
  });
  await project.detach('--watch');
  const first = await pullOf('S1');
  await project.ask(({ text }) => text.includes('CI has given no result'));
  await forge.ci(first.base.sha, 'failure', '', 'lint');
  await forge.ci(first.head.sha, 'failure', '', 'lint');
  await says('S1', 'as it is on the base');
  expect((await project.status()).asks).toEqual([]);

  await forge.ci(first.head.sha, 'failure', 'The zebra fails');
  const second = await pullOf('S1', first.head.sha);
  await forge.ci(first.head.sha, 'failure', 'Too late', 'slow');
  await forge.ci(second.head.sha, 'failure', 'The zebra still fails');
  const ask = await project.ask(({ text }) => text.includes('after 1 round'));
  expect(project.calls('implement')).toHaveLength(2);
  await comment(first.number, `/tidemill answer ${ask.id} TEXT`);
  await forge.comment(first.number, `/tidemill answer ${ask.id} Feed it`);
  await pullOf('S1', second.head.sha);
  expect(project.prompt('S1', 'implement', 3)).toMatch(/still fails[^]*Feed it/);
  expect(project.prompt('S1', 'implement', 3)).not.toContain('Too late');

  const silent = await project.ask(({ text }) => text.includes('CI has given no result'));
  await project.tidemill(['approve', silent.id]);
  await says('S1', 'merged');
});

test('one that is red on the moved base is not merged as it is', async () => {
  const { forge, project, pullOf, fileOn, withGreenCi } = await onGitea({
    backlog: stories(1),
    settings: {
      checks: ['! test -e rule -a -e src/S1.txt || test -e obeyed'],
      pullRequests: pullRequests({ merge: 'green' }),
    },
    moves: { 'S1 implement *': 'test -e rule && touch obeyed; as_usual' },
  });
  await project.detach();
  await pullOf('S1');
  await forge.commit('main', { rule: 'Obey\n' });
  const { result } = await withGreenCi(project.ended());
  expect(result.run.exitCode).toBe(0);
  expect(fileOn('main', 'obeyed')).toBe('');
  expect(await forge.pulls()).toHaveLength(1);
});

test.each([
  ['wave', [['S1', 'S2'], ['S3']]],
  ['run', [['S1', 'S2', 'S3']]],
])('one for each %s comes after the review, and holds its fixes', async (per, expected) => {
  const finding = '"findings":[{"severity":"blocking","summary":"No zebra","file":"src/S1.txt","line":1}]';
  const { forge, project } = await onGitea({
    backlog: story('S1', { Epic: 'One' }) + story('S2', { Epic: 'One' }) + story('S3', { Epic: 'Two' }),
    settings: { steps: ['review'], pullRequests: pullRequests({ per, waitForCi: '0s' }) },
    moves: {
      'One review 1': `reply rejected No '${finding}'`,
    },
  });
  const { pullRequests: listed } = await project.run();
  const groups = listed.map((each) => each.stories.toSorted()).sort();
  expect(groups[0][0]).toMatch(/^FIX-/);
  expect([groups[0].slice(1), ...groups.slice(1)]).toEqual(expected);
  expect(await forge.pulls()).toHaveLength(expected.length);
});

test('one that needs an earlier story without saying so waits for it', async () => {
  const { forge, project, pullOf, says } = await onGitea({
    backlog: stories(1),
    settings: {
      checks: ['! test -e src/S2.txt || test -e src/S1.txt'],
      pullRequests: pullRequests({ waitForCi: '0s' }),
    },
  });
  await project.detach('--watch');
  await pullOf('S1');
  await project.tidemill(['add', 'Second']);
  await says('S2', 'waits for what landed before it: S1');
  await forge.merge((await pullOf('S1')).number);
  expect((await pullOf('S2')).title).toBe('Second');
});
