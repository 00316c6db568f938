// Promises 3, 6 and 7, when the machine or the agent's folder is not as it should be.
import fs from 'node:fs';
import path from 'node:path';
import { summaryInMemo } from '../../src/domain/run-memo.ts';
import { projectOf } from '../../src/system/home-layout.ts';
import { connect } from '../../src/temporal/connection.ts';
import { findServer } from '../../src/temporal/server.ts';
import { useProjects } from '../support/home.ts';
import { BRANCH, ids, stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

test('a database that goes down raises one ask, spends no attempt, and the run goes on when it is back', async () => {
  const project = newProject({
    backlog: stories(3),
    settings: {
      asks: {},
      steps: [],
      checks: ['test ! -e "$NOTES/down" || { echo "ECONNREFUSED after $$ ms"; exit 1; }'],
    },
    moves: { '* implement 1': 'raise down; as_usual' },
  });
  await project.detach();
  for (const id of ids(3)) await project.reaches(id, 'asking');
  const { asks } = await project.status();
  expect(asks).toMatchObject([{ kind: 'machine', text: expect.stringContaining('ECONNREFUSED') }]);

  fs.rmSync(path.join(project.notes, 'down'));
  expect((await project.ended()).stories).toMatchObject(ids(3).map(() => ({ state: 'landed', attempts: 1 })));
  expect(project.calls()).toHaveLength(3);
  expect((await project.tidemill(['approve', asks[0].id])).stdout).toContain('was withdrawn');
});

test('a check that a landed story broke outside its paths goes to an agent', async () => {
  const project = newProject({
    backlog: stories(2),
    files: { 'lib/name': 'old\n', 'web/name': 'old\n' },
    settings: {
      steps: [],
      concurrency: 1,
      order: 'file',
      checks: [{ run: 'cmp lib/name web/name', paths: ['web/**'] }],
    },
    moves: {
      'S1 implement 1': 'echo new > lib/name; as_usual',
      'S2 implement 1': 'touch web/page; as_usual',
      'S2 implement 2': 'echo new > web/name; as_usual',
    },
  });
  expect((await project.run()).stories).toMatchObject([
    { state: 'landed', attempts: 1 },
    { state: 'landed', attempts: 2 },
  ]);
});

test('a story that breaks set-up and then mends it lands', async () => {
  const project = newProject({
    backlog: stories(1),
    files: { 'package.json': '{}\n' },
    settings: {
      steps: [],
      setup: [`touch installed && node -e 'JSON.parse(fs.readFileSync("package.json"))'`],
    },
    moves: {
      'S1 implement 1': "echo '{' > package.json; as_usual",
      'S1 implement 2': `echo '{ "private": true }' > package.json; as_usual`,
    },
  });
  expect((await project.run()).stories).toMatchObject([{ state: 'landed', attempts: 2 }]);
  expect(project.prompt('S1', 'implement', 2)).toContain('works without it');
  expect(project.git('ls-tree', '--name-only', 'tidemill/main')).not.toContain('installed');
});

test('of a file that is left out, the agent is told at no cost to its attempts, and then the report', async () => {
  const hidden = 'mkdir -p web/lib; echo "hidden $story" > web/lib/$story.js; as_usual';
  const project = newProject({
    backlog: stories(2),
    files: { '.gitignore': 'lib/\n' },
    settings: { steps: [], attempts: 1 },
    moves: { '* implement 1': hidden, 'S1 implement 2': 'git add -f web/lib && reply ok Added' },
  });
  await project.run();

  expect(project.prompt('S1', 'implement', 2)).toContain('web/lib/S1.js');
  expect(project.landedFile('web/lib/S1.js')).toBe('hidden S1\n');
  const { stdout: report } = await project.tidemill(['report']);
  expect(report).toMatch(/S2: Left out of attempt 1: .*web\/lib\/S2\.js/);
  expect(report).not.toContain('S1: Left out');
  expect(project.hasSaved('hidden S2')).toBe(true);
});

test('a call is counted once, although its work cannot be saved at first', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { asks: {}, steps: [] },
    moves: { 'S1 implement 1': 'raise S1; wait_for go; as_usual' },
  });
  await project.detach();
  await project.flag('S1');
  const inTheWay = path.join(
    project.root,
    '.git/refs/tidemill/branches',
    ...fs.readdirSync(path.join(project.root, '.git/refs/tidemill/branches')),
    'work',
  );
  fs.copyFileSync(path.join(path.dirname(inTheWay), 'proven'), inTheWay);
  project.raise('go');
  const { id } = await project.ask(({ kind }) => kind === 'machine');
  expect((await project.status()).usage.calls).toBe(1);

  fs.rmSync(inTheWay);
  await project.tidemill(['approve', id]);
  expect(await project.ended()).toMatchObject({
    usage: { calls: 1 },
    stories: [{ state: 'landed', attempts: 1 }],
  });
});

test('a step that outlasts all that Temporal retries it is taken again, with the same call', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [] },
    moves: { 'S1 implement 1': 'raise S1; wait_for go; as_usual' },
  });
  await project.detach();
  await project.flag('S1');
  const client = await connect((await findServer(project.home.state))!);
  const run = projectOf(project.home.state, project.root, BRANCH).workflowId;
  const { children } = summaryInMemo((await client.workflow.getHandle(run).describe()).memo)!;
  const workflowId = children.find((child) => child.endsWith('story-S1'))!;
  const started = (attempt: number) =>
    until(`attempt ${attempt}`, async () =>
      (await client.workflow.getHandle(workflowId).describe()).raw.pendingActivities?.find(
        (activity) => activity.attempt === attempt && activity.lastStartedTime,
      ),
    );
  for (let attempt = 1; attempt <= 10; attempt++) {
    const { activityId } = await started(attempt);
    await client.activity.fail(
      { workflowId, activityId: activityId! },
      new Error('As if its worker were lost'),
    );
  }
  await started(1);
  await client.connection.close();

  project.raise('go');
  expect(await project.ended()).toMatchObject({
    usage: { calls: 1 },
    stories: [{ state: 'landed', attempts: 1 }],
  });
  expect(project.calls()).toEqual(['S1 implement']);
});
