import { useGitea } from '../support/gitea.ts';
import { until } from '../support/until.ts';
import { describeForgeContract, openPull, settledMerge, useClients } from './contract.ts';

const newRepository = useGitea();
const connect = useClients();

describeForgeContract(newRepository);

test('a fast-forward pins the base', async () => {
  const { hosted, forge } = connect(await newRepository());
  const { head, number } = await openPull(hosted, forge);
  await hosted.allowMerges('fast-forward', 'merge');
  const other = await hosted.commit('other', { 'b.txt': 'b' });
  const late = await forge.openPullRequest({ title: 'Late', body: '', branch: 'other', base: 'main' });
  expect(await settledMerge(forge, number, { head, isAhead: true })).toEqual({
    kind: 'merged',
    isPinned: true,
  });
  expect(await forge.pullRequest(number)).toMatchObject({ mergeCommit: head });

  await until('it to be mergeable', async () => (await hosted.call('GET', `pulls/${late.number}`)).mergeable);
  expect(await forge.merge(late.number, { head: other, isAhead: true })).toEqual({ kind: 'outdated' });
  expect(await forge.branchHead('main')).toBe(head);
});

test("a pull request is found after its branch is deleted, and a fork's branch is not taken for ours", async () => {
  const { hosted, forge } = connect(await newRepository());
  const { number } = await openPull(hosted, forge);
  await hosted.call('POST', 'forks', {}, 'stranger');
  const theirs = await hosted.call(
    'POST',
    'pulls',
    { title: 'Theirs', head: 'stranger:tidemill/work', base: 'main' },
    'stranger',
  );
  await hosted.merge(number);
  await hosted.call('DELETE', 'branches/tidemill/work');
  expect(await forge.findPullRequest('tidemill/work')).toMatchObject({ number, state: 'merged' });
  const fork = connect({ env: hosted.env, location: { ...hosted.location, forkOwner: 'stranger' } }).forge;
  expect(await fork.findPullRequest('tidemill/work')).toMatchObject({ number: theirs.number });
});

test('a blocker in another repository is named with it', async () => {
  const [{ hosted, tracker }, other] = [connect(await newRepository()), await newRepository()];
  const blocker = `${other.location.repository}#${await other.issue('Elsewhere')}`;
  await tracker.create({ title: 'Here', body: '', blockers: [blocker] });
  expect(await tracker.issues()).toMatchObject([{ blockers: [blocker] }]);
  await hosted.call('PATCH', '', {
    has_issues: true,
    internal_tracker: { enable_issue_dependencies: false },
  });
  expect(await tracker.issues()).toMatchObject([{ blockers: [] }]);
});

test('in an organisation, a team that only reads cannot write, though its members can be assigned', async () => {
  const { hosted, forge } = connect(await newRepository('acme'));
  for (const [access, users] of Object.entries({ write: ['writer', 'bot'], read: ['stranger'] })) {
    const units_map = { 'repo.code': access, 'repo.issues': access, 'repo.pulls': access };
    const team = { name: access, permission: 'read', includes_all_repositories: true, units_map };
    const { id } = await hosted.call('POST', '/orgs/acme/teams', team);
    for (const user of users) await hosted.call('PUT', `/teams/${id}/members/${user}`);
  }
  const answers = await Promise.all(
    ['owner', 'writer', 'bot', 'stranger'].map((login) => forge.canWrite(login)),
  );
  expect(answers).toEqual([true, true, true, false]);
});

test("an Actions job's log is found in a public repository, and in a private one by its owner", async () => {
  const { hosted, forge } = connect(await newRepository());
  const workflow = 'on: push\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: exit 1\n';
  const commit = await hosted.commit('main', { '.gitea/workflows/ci.yml': workflow });
  expect(await until('the job', async () => (await forge.ciResults(commit))[0])).toMatchObject({
    state: 'pending',
  });
  await hosted.failJob('The zebra test fails');
  const result = await until('its failure', async () =>
    (await forge.ciResults(commit)).find(({ state }) => state === 'red'),
  );
  expect(await forge.ciLog(result)).toBe('The zebra test fails\n');
  await hosted.call('PATCH', '', { private: true });
  expect(await forge.ciLog(result)).toBeUndefined();
  process.env.GITEA_TOKEN = hosted.tokens.owner;
  expect(await forge.ciLog(result)).toBe('The zebra test fails\n');
});
