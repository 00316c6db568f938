// The whole loop on GitHub, which is a fake that is held to GitHub's OpenAPI description.
import { useFakeGithub } from '../support/fake-github.ts';
import { useProjects } from '../support/home.ts';
import { pullRequests, putOnForge, tracker } from '../support/on-forge.ts';
import { type Options, stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const newGithub = useFakeGithub();

async function onGithub(options: Options) {
  const github = await newGithub();
  return { github, ...(await putOnForge(newProject, github, options)) };
}

test('an issue goes through an outage, the log of a red job and a required review to a squash', async () => {
  const { github, project, labelled, pullOf, says, comment, fileOn } = await onGithub({
    settings: { tracker, pullRequests: pullRequests({ merge: 'green' }) },
    moves: { '1 implement 1': 'raise started; wait_for down; as_usual' },
  });
  await github.allowMerges('squash');
  await github.requireApproval();
  await labelled('Export');
  await project.detach('--watch');
  await project.flag('started');
  github.goDown();
  project.raise('down');
  await project.reaches('1', 'landed');
  expect(await github.pulls()).toEqual([]);
  await until('the outage to be shown', async () =>
    (await project.status()).notices.some(({ text }) => text.includes('503')),
  );
  github.recover();

  const opened = await pullOf('1');
  github.checkRun(opened.head.sha, { conclusion: 'failure', log: 'AssertionError: no zebra' });
  const revised = await pullOf('1', opened.head.sha);
  expect(project.prompt('1', 'implement', 2)).toContain('AssertionError: no zebra');
  github.checkRun(revised.head.sha, { conclusion: 'success' });
  await says('1', 'refuses to merge it: At least 1 approving review');
  await github.review(opened.number, { verdict: 'approve' });
  await comment(1, 'Tidemill: done');

  expect((await says('1', 'merged')).reason).toContain(
    'checked afterwards: it has the files that were proven',
  );
  expect(fileOn('main', 'src/1.txt')).toBe('1\n1\n');
  expect((await github.call('GET', 'issues/1')).state).toBe('closed');
  expect(await github.comments(1)).toHaveLength(1);
  const merges = github.server.requests.filter((request) => request.startsWith('PUT'));
  expect(merges.map((request) => request.slice(-3))).toEqual(['405', '200']);
  await until(
    'the squash to count as accepted',
    async () => (await project.status()).unaccepted.length === 0,
  );
  expect(project.calls('implement')).toHaveLength(2);
});

test('a merge that the base has overtaken is checked afterwards, and the result is told', async () => {
  const { github, project, pullOf, comment } = await onGithub({
    backlog: stories(1),
    settings: {
      checks: ['! test -e rule -a -e src/S1.txt'],
      pullRequests: pullRequests({ merge: 'green' }),
    },
  });
  const rule = await github.commit('rule', { rule: 'No S1\n' });
  github.state.beforeMerge = () => github.state.git('update-ref', 'refs/heads/main', rule);
  await project.detach();
  const opened = await pullOf('S1');
  await github.ci(opened.head.sha, 'success');

  expect(await comment(opened.number, 'The base moved during the merge')).toContain('is red');
  expect((await project.ended()).pullRequests).toEqual([
    expect.objectContaining({ state: 'merged', reason: expect.stringContaining('is red') }),
  ]);
});

test('a pull request that an interrupted merge has left open counts as merged, and is closed', async () => {
  const { github, project } = await onGithub({
    backlog: stories(1),
    settings: { pullRequests: pullRequests({ merge: 'green', waitForCi: '0s' }) },
  });
  github.state.leavesMergesOpen = true;

  expect((await project.run()).pullRequests).toEqual([expect.objectContaining({ state: 'merged' })]);
  const [{ number, state }] = await github.pulls();
  expect(state).toBe('closed');
  expect(
    (await github.comments(number)).filter((body) => body.includes('left the pull request open')),
  ).toHaveLength(1);
});

test('a poll that finds nothing new is free, and a rate limit is waited out', async () => {
  const { github, project, labelled, pullOf, says } = await onGithub({
    settings: { tracker, pullRequests: pullRequests({ merge: 'green' }) },
  });
  const { requests } = github.server;
  await labelled('Export');
  await project.detach('--watch');
  const opened = await pullOf('1');
  await says('1', 'Waits for CI');
  await until('many requests in a row to be free', () =>
    requests.slice(-30).every((request) => request.endsWith(' 304')),
  );

  github.limit(3);
  await until('the limit to be met', () => requests.some((request) => request.endsWith(' 403')));
  await github.ci(opened.head.sha, 'success');
  github.recover();
  await says('1', 'merged');
  expect((await project.status()).asks).toEqual([]);
});
