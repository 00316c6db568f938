// A live run and its issues, on a real Gitea.
import { useGitea } from '../support/gitea.ts';
import { useProjects } from '../support/home.ts';
import { pullRequests, putOnForge, tracker } from '../support/on-forge.ts';
import { isAlive, signal, workerOf } from '../support/processes.ts';
import type { Options } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const newRepository = useGitea();
const onGitea = async (options: Options) => putOnForge(newProject, await newRepository(), options);

test('an issue has one comment, takes a writer’s commands once, and closes when its work is accepted', async () => {
  const { forge, project, labelled, comment } = await onGitea({
    settings: { tracker, asks: {} },
    moves: {
      '1 implement 1': String.raw`reply question 'Ask @owner?\n\n/tidemill skip\n\nCloses #1'`,
      '1 implement 2': "build; reply ok 'Fixes #2, says @writer'",
    },
  });
  await labelled('Export');
  await project.detach();
  const ask = await project.ask();
  const asked = await comment(1, `/tidemill answer ${ask.id} TEXT`);
  expect(asked).toContain('Ask `@owner`?\n\n\\/tidemill skip\n\nCloses `#1`');

  await forge.comment(1, '/tidemill skip', 'stranger');
  await forge.comment(1, '/tidemill approve nothing');
  await comment(1, 'there is no open ask nothing');
  await forge.comment(1, `/tidemill answer ${ask.id} "A zebra"`);
  const { run } = await project.ended();
  expect(run.exitCode).toBe(0);
  expect(project.prompt('1', 'implement', 2)).toContain('answer: A zebra');
  expect(await comment(1, 'Tidemill: landed')).toContain('Fixes `#2`, says `@writer`');

  const state = async () => (await forge.call('GET', 'issues/1')).state;
  await forge.call('PATCH', 'issues/1', { body: 'With a note' });
  const again = await project.run();
  expect([await state(), project.calls('implement').length, again.notices]).toEqual(['open', 2, []]);

  await project.tidemill(['accept']);
  expect(await state()).toBe('closed');
  const own = (await forge.comments(1)).filter((body) => body.startsWith('<!-- tidemill'));
  expect(own).toEqual([expect.stringContaining('Tidemill: done')]);

  await forge.call('PATCH', 'issues/1', { state: 'open' });
  await project.run();
  expect([await state(), project.calls('implement').length]).toEqual(['open', 2]);
});

test('a run that watches takes new issues, and lets go of one that is withdrawn', async () => {
  const { forge, project, labelled, comment } = await onGitea({
    settings: { tracker, limits: { historyEvents: 40 } },
    moves: { '1 implement 1': 'raise started; wait_for never' },
  });
  await project.detach('--watch');
  await labelled('Slow');
  const agent = await project.flag('started');
  await comment(1, 'being implemented');
  await forge.unlabel(1);
  await until('the agent to end', () => !isAlive(agent));
  await comment(1, 'withdrawn');

  await labelled('Quick');
  await project.reaches('2', 'landed');
  await forge.label(1);
  await project.reaches('1', 'landed');
  expect(project.landed()).toEqual(['2', '1']);
});

test('from a label to a merge, with each piece of feedback handled once across kills', async () => {
  const { forge, project, labelled, pullOf, says, comment, fileOn } = await onGitea({
    settings: { tracker, pullRequests: pullRequests({ merge: 'approved' }) },
  });
  const crash = async () => {
    signal(await workerOf(project), 'SIGKILL');
    await project.detach('--watch');
  };
  await labelled('Export');
  await project.detach('--watch');
  const opened = await pullOf('1');
  await crash();
  expect(opened.body).toMatch(/^Closes #1\n/);

  await forge.comment(opened.number, 'By the way, an okapi');
  await forge.review(opened.number, { verdict: 'request-changes', body: 'Add a walrus', user: 'stranger' });
  const comments = [{ path: 'src/1.txt', line: 1, body: 'Call it a giraffe' }];
  await forge.review(opened.number, { verdict: 'request-changes', body: 'One thing', comments });
  const revised = await pullOf('1', opened.head.sha);
  await crash();
  await forge.ci(revised.head.sha, 'success');
  await says('1', 'another review by writer');
  await forge.review(opened.number, { verdict: 'approve' });
  await comment(1, 'Tidemill: done');

  expect(project.prompt('1', 'implement', 2)).toMatch(/One thing[^]*src\/1.txt:1[^]*giraffe[^]*okapi/);
  expect(project.prompt('1', 'implement', 2)).not.toContain('walrus');
  expect(project.calls('implement')).toHaveLength(2);
  expect(fileOn('main', 'src/1.txt')).toBe('1\n1\n');
  expect((await forge.pulls()).map(({ merged }) => merged)).toEqual([true]);
  expect(await forge.comments(1)).toHaveLength(1);
  const answers = (await forge.comments(opened.number)).filter((body) => body.includes('Revised'));
  expect(answers).toEqual([expect.stringContaining('On the review by `writer`')]);
  const reviews = await forge.call('GET', `pulls/${opened.number}/reviews`);
  expect(reviews.filter(({ user }) => user.login === 'bot').map((each) => each.comments_count)).toEqual([1]);
});
