import { loadIssues } from '../../src/backlog/tracker/load-issues.ts';
import { openLinear } from '../../src/forges/linear/tracker.ts';
import { ServiceUnavailable } from '../../src/forges/types.ts';
import { folderWith, refusalOf } from '../settings/test-checkout.ts';
import { linearSchema } from '../support/linear-schema.ts';
import { LINEAR_KEY, useLinear } from '../support/linear.ts';

const newWorkspace = useLinear();

function open(team = 'eng') {
  const { linear, url } = newWorkspace();
  const home = folderWith();
  return { linear, home, tracker: openLinear({ team, label: 'Tidemill', url }, home) };
}

beforeEach(() => {
  process.env.LINEAR_API_KEY = LINEAR_KEY;
});

test.each([
  '{ viewer { login } }',
  '{ issues(filter: { team: { key: { like: "x" } } }) { nodes { id } } }',
  '{ issue { id } }',
])('the schema turns down %s', async (query) => {
  const { graphql, schema } = await linearSchema();
  expect(graphql.validate(schema, graphql.parse(query))).toHaveLength(1);
});

test('open issues with the label come oldest first, from every page, and an idle poll reads no history', async () => {
  const { linear, tracker } = open();
  for (let count = 0; count < 55; count++) linear.label(linear.file());
  linear.file();
  linear.label(linear.file({ state: linear.states[1] }));
  linear.label(linear.file({ team: { key: 'OPS' } }));
  expect((await tracker.issues()).map(({ id }) => id)).toEqual(
    Array.from({ length: 55 }, (_, index) => `ENG-${index + 1}`),
  );
  linear.operations.length = 0;
  await tracker.issues();
  expect(linear.operations).toEqual(['Issues', 'Issues']);
});

test('an issue has its open blockers and sub-issues, however many, its parent and its priority', async () => {
  const { linear, tracker } = open();
  const parent = linear.file();
  const issue = linear.label(linear.file({ parent, priority: 1, description: 'Text' }));
  const linked = Array.from({ length: 12 }, () => linear.file({ parent: issue }));
  linked[0].state = linear.states[1];
  issue.related.push(...linked.map((each) => ({ type: 'blocks', issue: each })), {
    type: 'related',
    issue: parent,
  });
  const ids = linked
    .slice(1)
    .map(({ identifier }) => identifier)
    .reverse();
  expect(await tracker.issues()).toMatchObject([
    { body: 'Text', parent: 'ENG-1', priority: 0, blockers: ids, children: ids },
  ]);
  expect(await Promise.all(['ENG-1', 'ENG-3', 'ENG-99', 'x'].map(tracker.stateOf))).toEqual([
    'open',
    'closed',
    undefined,
    undefined,
  ]);
});

test('members and the guests of the team are trusted, by the last label in the history', async () => {
  const { linear, tracker, home } = open();
  const description = 'Reproduce: `x`';
  for (const by of ['member', 'teamGuest', 'guest', 'gone', 'bot', 'an automation'])
    linear.label(linear.label(linear.file({ description })), by);
  linear.file({ description, labelIds: ['theirs'] });
  linear.file({ description, labelIds: ['theirs'] }, 'guest');
  linear.label(linear.file({ description, asksExternalUserRequester: { id: 'customer' } }));
  const { stories } = await loadIssues({ tracker, home, path: 'linear:ENG' });
  expect(stories.map(({ id, reproduce }) => [id, ...reproduce].join(' '))).toEqual([
    'ENG-1 x',
    'ENG-2 x',
    'ENG-7 x',
    'ENG-9',
  ]);
});

test("it files an issue with its blockers and a label of the team's own, and closes it once", async () => {
  const { linear, tracker } = open();
  linear.file();
  expect(await tracker.hasLabel()).toBe(false);
  const id = await tracker.create({ title: 'New', body: 'Text', blockers: ['ENG-1'] });
  expect(await tracker.hasLabel()).toBe(true);
  expect(await tracker.issues()).toMatchObject([
    { id, title: 'New', blockers: ['ENG-1'], labelled: { by: 'member' } },
  ]);
  await tracker.close(id);
  expect(linear.issues[1].state.id).toBe('done');
  linear.issues[1].state = linear.states[2];
  await tracker.close(id);
  expect(linear.issues[1].state.id).toBe('released');
});

test("comments come oldest first, change the issue's version, and are no member's if an integration brought them", async () => {
  const { linear, tracker } = open();
  const { id: issueId } = linear.label(linear.file());
  await tracker.comment('ENG-1', 'Ours');
  const [before] = await tracker.issues();
  for (let count = 0; count < 100; count++)
    linear.comment({ issueId, body: 'Theirs', externalUser: { id: 'x' } });
  await tracker.editComment('ENG-1', 'comment-0', 'Edited');
  const comments = await tracker.comments('ENG-1');
  expect(comments).toHaveLength(101);
  expect(comments[0]).toEqual({ id: 'comment-0', author: await tracker.ownLogin(), body: 'Edited' });
  expect(await tracker.canWrite(comments[1].author)).toBe(false);
  expect((await tracker.issues())[0].version).not.toBe(before.version);
});

test('a wrong team, a wrong key and a missing key are refused', async () => {
  const { tracker } = open('NONE');
  expect(await refusalOf(tracker.issues())).toContain('no team NONE');
  for (const key of ['wrong', '']) {
    process.env.LINEAR_API_KEY = key;
    expect(await refusalOf(tracker.issues())).toContain('Set LINEAR_API_KEY');
  }
});

test('a fault of the server is an outage, and a rate limit a pause with no further request', async () => {
  const { linear, tracker } = open();
  linear.mishap = { status: 200, code: 'INTERNAL_SERVER_ERROR' };
  await expect(tracker.issues()).rejects.toThrow(ServiceUnavailable);
  const until = Date.now() + 1_800_000;
  linear.mishap = { status: 400, code: 'RATELIMITED', headers: { 'x-ratelimit-requests-reset': until } };
  await expect(tracker.issues()).rejects.toMatchObject({ until });
  await expect(tracker.issues()).rejects.toMatchObject({ until });
  expect(linear.operations).toHaveLength(2);
});
