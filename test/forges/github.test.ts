import { ServiceUnavailable } from '../../src/forges/types.ts';
import { useFakeGithub } from '../support/fake-github.ts';
import { describeForgeContract, openPull, useClients } from './contract.ts';

const newRepository = useFakeGithub();
const connect = useClients();
const start = async () => connect(await newRepository());

const LONG_AGO = '2020-01-01T00:00:00Z';
const COMMIT = 'a'.repeat(40);

describeForgeContract(newRepository);

test('the fake refuses a request that the description does not allow', async () => {
  const hosted = await newRepository();
  await expect(hosted.call('POST', 'issues', { title: 'One', label: 'x' })).rejects.toThrow();
  await expect(hosted.call('POST', 'issues', { body: 'No title' })).rejects.toThrow();
  await expect(hosted.call('GET', 'issues?limit=5')).rejects.toThrow();
  hosted.checkRun(COMMIT, { conclusion: 'splendid' });
  await expect(hosted.call('GET', `commits/${COMMIT}/check-runs`)).rejects.toThrow();
  expect(hosted.server.faults.splice(0)).toEqual(
    [/no field label/, /'title'/, /no parameter limit/, /conclusion/].map((fault) =>
      expect.stringMatching(fault),
    ),
  );
});

test('an issue has its parent and its open sub-issues', async () => {
  const { hosted, tracker } = await start();
  for (const title of ['Parent', 'Open', 'Closed']) await hosted.label(await hosted.issue(title));
  for (const child of [2, 3]) await hosted.addSubIssue(1, child);
  await tracker.close('3');
  expect(await tracker.issues()).toMatchObject([{ children: ['2'] }, { parent: '1', children: [] }]);
  expect(hosted.state.issue(3).state_reason).toBe('completed');
});

test('labels give a priority', async () => {
  const { hosted, tracker } = await start();
  const priorities = {
    P1: 2,
    'p0-now': 1,
    'priority: high': 2,
    'Priority/Urgent': 0,
    'low priority': 4,
    critical: 1,
    core: undefined,
    'risk: high': undefined,
  };
  for (const label of Object.keys(priorities))
    await hosted.call('POST', 'issues', { title: label, labels: ['tidemill', label] });
  expect((await tracker.issues()).map(({ priority }) => priority)).toEqual(Object.values(priorities));
});

test('an idle poll is one request that costs no quota, and still sees a blocker close', async () => {
  const { hosted, tracker } = await start();
  for (const title of ['One', 'Two']) await hosted.label(await hosted.issue(title));
  for (const issue of hosted.state.issues) issue.updated_at = LONG_AGO;
  const first = await tracker.issues();
  hosted.server.requests.length = 0;
  expect(await tracker.issues()).toEqual(first);
  expect(hosted.server.requests).toEqual(['GET /repos/owner/shop/issues 304']);

  await hosted.block(1, await hosted.issue('Not ours'));
  expect((await tracker.issues())[0]!.blockers).toEqual(['3']);
  await hosted.close(3);
  expect((await tracker.issues())[0]!.blockers).toEqual([]);
});

test.each([true, false])(
  'a comment counts as a change of the text only without GraphQL (%s)',
  async (hasGraphql) => {
    const { hosted, tracker } = await start();
    await hosted.label(await hosted.issue('One'));
    hosted.state.hasGraphql = hasGraphql;
    hosted.state.issue(1).created_at = LONG_AGO;
    await hosted.comment(1, 'Hello');
    const expected = hasGraphql ? LONG_AGO : hosted.state.issue(1).updated_at;
    expect((await tracker.issues())[0]!.changedAt).toBe(Date.parse(expected));
  },
);

test.each([20, 100])(
  'a comment after a full page of %i is seen, though that page has not changed',
  async (size) => {
    const { hosted, tracker } = await start();
    hosted.server.largestPage = size;
    await hosted.issue('One');
    for (let id = 1; id <= size; id++) hosted.state.issue(1).comments.push({ id, body: 'Old' });
    await tracker.comments('1');
    await hosted.comment(1, 'New');
    expect((await tracker.comments('1')).at(-1)!.body).toBe('New');
  },
);

test('check runs that have not spoken are pending', async () => {
  const { hosted, forge } = await start();
  const states = {
    success: 'green',
    neutral: 'green',
    skipped: 'green',
    failure: 'red',
    timed_out: 'red',
    cancelled: 'pending',
    action_required: 'pending',
    '': 'pending',
  };
  for (const name of Object.keys(states)) hosted.checkRun(COMMIT, { name, conclusion: name || undefined });
  expect(Object.fromEntries((await forge.ciResults(COMMIT)).map(({ name, state }) => [name, state]))).toEqual(
    states,
  );
});

test("a workflow's new run replaces its last, but not another workflow's job of the same name", async () => {
  const { hosted, forge } = await start();
  hosted.checkRun(COMMIT, { workflow: 1, conclusion: 'failure' });
  hosted.checkRun(COMMIT, { workflow: 2, conclusion: 'cancelled' });
  hosted.checkRun(COMMIT, { workflow: 2, conclusion: 'success' });
  expect((await forge.ciResults(COMMIT)).map(({ state }) => state)).toEqual(['red', 'green']);
});

test("a log is the end of an Actions job's, or else a check run's output", async () => {
  const { hosted, forge } = await start();
  const log = `${'noise\n'.repeat(50_000)}2026-01-01T00:00:00.123Z \u001b[31mIt broke\u001b[0m ${hosted.tokens.bot}`;
  hosted.checkRun(COMMIT, { name: 'a', conclusion: 'failure', log });
  hosted.checkRun(COMMIT, {
    name: 'b',
    conclusion: 'failure',
    output: { summary: 'One failed', text: 'The zebra' },
  });
  hosted.checkRun(COMMIT, { name: 'expired', conclusion: 'failure', workflow: 1 });
  const [actions, other, expired] = await Promise.all((await forge.ciResults(COMMIT)).map(forge.ciLog));
  expect(actions).toMatch(/noise\nIt broke \[token\]$/);
  expect(actions!.length).toBeLessThanOrEqual(20_000);
  expect([other, expired]).toEqual(['One failed\n\nThe zebra', undefined]);
});

test('a branch that needs a linear history is merged in another way', async () => {
  const { hosted, forge } = await start();
  const { base, head, number } = await openPull(hosted, forge);
  hosted.state.needsLinearHistory = true;
  expect(await forge.merge(number, { head, isAhead: true })).toMatchObject({ kind: 'merged' });
  expect(hosted.state.git('log', '-1', '--format=%P', 'main')).toBe(base);
});

test("the tracker's rate limit pauses the forge too, and an outage does not", async () => {
  const { hosted, forge, tracker } = await start();
  hosted.goDown();
  await expect(tracker.issues()).rejects.toThrow(ServiceUnavailable);
  hosted.limit(600);
  const { until } = await tracker.issues().catch((error) => error);
  hosted.recover();
  await expect(forge.ownLogin()).rejects.toMatchObject({ name: 'ServiceUnavailable', until });
  expect(hosted.server.requests.map((request) => request.slice(-3))).toEqual(['503', '403']);
});
