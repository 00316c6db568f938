// What `status`, `report` and `show` say of work that has landed in any run.
import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { BRANCH, type Project, stories, story } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

const text = async (project: Project, ...args: string[]) => (await project.tidemill(args)).stdout;
const report = async (project: Project) => JSON.parse(await text(project, 'report', '--json'));
const unaccepted = async (project: Project) => (await project.status()).unaccepted.map(({ id }) => id);
const commitOf = (project: Project, id: string) =>
  project.git('log', '-1', '--format=%H', `--grep=Tidemill-Story: ${id}$`, BRANCH).trim();

/** Fails if any form of the report, or `show`, names a commit that no ref of the user's repository holds. */
async function expectOnlyHeldCommits(project: Project, id: string, ...flags: string[]) {
  const page = path.join(project.notes, 'report.html');
  await project.tidemill(['report', '--html', page, ...flags]);
  const texts = [
    await text(project, 'report', ...flags),
    await text(project, 'report', '--json', ...flags),
    (await text(project, 'show', id)).replace(/^\s*index .*/gm, ''),
    /<script id="snapshot".*/.exec(project.note('report.html'))[0],
  ];
  const held = project.git('rev-list', '--all');
  const named = texts.join('\n').match(/(?<![\w/-])([0-9a-f]{40}|[0-9a-f]{10})(?![\w/-])/g) ?? [];
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((commit) => !held.includes(commit))).toEqual([]);
}

test('landed work stays in view, with its evidence, through later runs and until the base has it', async () => {
  const project = newProject({
    backlog: `Never add a walrus.\n\n${stories(3)}`,
    moves: {
      'S2 implement 1': `build; reply ok 'Built the second' '"deferred":["The gate creaks"]'`,
    },
  });
  const first = await project.run(0, '--story', 'S1', '--story', 'S2');
  expect(first.unaccepted.map(({ id }) => id).sort()).toEqual(['S1', 'S2']);
  for (const name of fs.readdirSync(project.notes).filter((name) => /\.\d$/.test(name)))
    expect(project.note(name)).toMatch(/Instructions from the project's owner[^]*Never add a walrus/);

  await project.tidemill(['revert', 'S1']);
  const status = await project.status();
  expect(status.stories).toMatchObject([{ id: 'S1', state: 'reverted' }]);
  expect(status.unaccepted).toMatchObject([
    { id: 'S2', title: 'Build S2', commit: commitOf(project, 'S2'), revisions: [] },
  ]);
  expect(status.deferred).toMatchObject([{ summary: 'The gate creaks' }]);
  expect(await text(project, 'status')).toMatch(
    /not yet accepted:\n +S2 +Build S2[^]*Deferred.*\n.*The gate creaks/,
  );
  expect((await report(project)).unaccepted).toMatchObject([
    {
      run: first.run.epoch,
      criteria: [{ criterion: 'S2 is built', met: true, commit: commitOf(project, 'S2') }],
    },
  ]);
  expect(await text(project, 'report')).toMatch(
    /## Not yet accepted[^]*\| S2 \|[^]*The gate creaks[^]*### S2: Build S2\n\nLanded as \w+ in run [^]*Built the second/,
  );
  await expectOnlyHeldCommits(project, 'S2');

  // The next run replays the branch on the moved base, and `clean` then drops the old commits.
  const before = commitOf(project, 'S2');
  project.write({ 'other.txt': 'other\n' });
  project.commit('Other work');
  await project.run(0, '--story', 'S3');
  await project.tidemill(['down']);
  expect(commitOf(project, 'S2')).not.toBe(before);
  expect((await report(project)).unaccepted).toMatchObject([
    { id: 'S2', commit: commitOf(project, 'S2'), criteria: [{ met: true, commit: commitOf(project, 'S2') }] },
    { id: 'S3', criteria: [{ met: true }] },
  ]);
  await project.tidemill(['clean', '--yes', '--unlanded']);
  expect((await report(project)).unaccepted[0]).toMatchObject({ id: 'S2', criteria: [{ met: true }] });
  await expectOnlyHeldCommits(project, 'S2', '--run', first.run.epoch);

  await project.tidemill(['accept', 'S3']);
  expect(await unaccepted(project)).toEqual(['S2']);
  await project.tidemill(['ledger', '--close', status.deferred[0].id]);
  await project.tidemill(['accept']);
  expect(await project.status()).toMatchObject({ unaccepted: [], deferred: [], services: { server: null } });
  expect(await text(project, 'status')).not.toContain('accept');
  expect(await text(project, 'clean')).toMatch(new RegExp(`${first.run.epoch}.*an earlier run`));

  await project.tidemill(['revert', 'S3']);
  expect(await text(project, 'status')).toMatch(
    /in the base until the revert is accepted: S3[^]*tidemill accept/,
  );
  await project.tidemill(['accept']);
  expect(await project.status()).toMatchObject({ unaccepted: [], unacceptedReverts: [] });
});

test('it follows what a person does with git alone, and needs no home', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }),
    settings: { steps: [] },
  });
  await project.run();
  const tip = commitOf(project, 'S2');
  const records = project.git('for-each-ref', 'refs/tidemill/');
  expect(await unaccepted(project)).toEqual(['S1', 'S2']);

  project.git('branch', '--force', BRANCH, `${tip}^`);
  expect(await unaccepted(project)).toEqual(['S1']);
  project.git('branch', '--delete', '--force', BRANCH);
  expect(await unaccepted(project)).toEqual([]);
  project.git('branch', BRANCH, tip);
  project.git('merge', '--quiet', '--squash', `${tip}^`);
  project.commit('The first, in my own words');
  expect(await unaccepted(project)).toEqual(['S2']);
  expect(project.git('for-each-ref', 'refs/tidemill/')).toBe(records);

  project.env.TIDEMILL_HOME = path.join(project.notes, 'another home');
  expect(await project.status()).toMatchObject({
    run: null,
    unaccepted: [{ id: 'S2', title: 'Build S2' }],
  });
  project.env.TIDEMILL_HOME = project.home.state;
});

test('a report cites no commit of the private clone, also for work that was turned down', async () => {
  const project = newProject({
    backlog: story('S1', { Reproduce: '`test -f src/S1.txt`' }) + story('S2'),
    settings: { steps: ['qa'], attempts: 1, checks: ['! test -f src/S2.txt'] },
    moves: {
      'S1 qa *': `reply ok Met '"criteria":[{"met":true,"evidence":"Ran","probe":"test -f src/S1.txt"}]'`,
    },
  });
  await project.run(1);
  await expectOnlyHeldCommits(project, 'S1');
  await expectOnlyHeldCommits(project, 'S2');
  const [first, second] = (await report(project)).stories;
  expect(first.criteria).toMatchObject([{ shown: 'ran', commit: commitOf(project, 'S1') }]);
  expect(second.checks).toMatchObject([{ verdict: 'red', commit: null }]);
});

test('an approval cites the commit that the approved work landed as', async () => {
  const project = newProject({ backlog: stories(1), settings: { steps: [], approve: ['merge'], asks: {} } });
  await project.detach();
  await project.tidemill(['approve', (await project.ask()).id]);
  await project.ended();
  await expectOnlyHeldCommits(project, 'S1');
  expect((await report(project)).decisions[0].about).toContain(commitOf(project, 'S1').slice(0, 10));
});

test('a story and its revisions are one, and a revision that does not land spoils nothing', async () => {
  const verdicts = (met: boolean, evidence: string) =>
    `reply ${met ? 'ok' : 'rejected'} '${evidence}' "\\"criteria\\":$(node -p '
      JSON.stringify(JSON.parse(fs.readFileSync(process.env.TIDEMILL_REQUEST)).story.criteria.map(() => ({ met: ${met}, evidence: "${evidence}" })))')"`;
  const project = newProject({
    backlog: stories(2),
    settings: { steps: ['qa'], attempts: 1 },
    moves: {
      'S2 implement 1': 'wait_for go; as_usual',
      'S1 qa 1': verdicts(true, 'Seen at first'),
      'S1 qa 2': verdicts(true, 'Seen striped'),
      'S1 qa 3': verdicts(true, 'Seen tusked'),
      'S1 qa *': verdicts(false, 'No wings'),
    },
  });
  await project.detach();
  await project.reaches('S1', 'landed');
  await project.tidemill(['revise', 'S1', 'Add a zebra']);
  await project.tidemill(['revise', 'S1', 'Add a walrus']);
  await until('both revisions', async () => (await project.status()).unaccepted[0].revisions.length === 2);
  project.raise('go');
  const first = await project.ended();
  await project.tidemill(['revise', 'S1', 'Add a dragon'], 1);

  const own = { criteria: [{ criterion: 'S1 is built', met: true, evidence: 'Seen at first' }] };
  const judged = (evidence: string, ...criteria: string[]) =>
    ['S1 is built', ...criteria].map((criterion) => ({ criterion, evidence }));
  const [zebra, walrus] = project
    .git('log', '--reverse', '--format=%H', '--grep=Tidemill-Revises', BRANCH)
    .split('\n');
  const landed = [
    { text: 'Add a zebra', commit: zebra, criteria: judged('Seen striped', 'Add a zebra') },
    { text: 'Add a walrus', commit: walrus, criteria: judged('Seen tusked', 'Add a zebra', 'Add a walrus') },
  ];
  const last = await report(project);
  expect(last.unaccepted).toMatchObject([
    { id: 'S1', commit: commitOf(project, 'S1'), run: first.run.epoch, ...own, revisions: landed },
    { id: 'S2', revisions: [] },
  ]);
  expect(last.stories[0].revisions).toMatchObject([
    ...landed,
    { text: 'Add a dragon', state: 'not landed', commit: null },
  ]);
  const earlier = JSON.parse(await text(project, 'report', '--json', '--run', first.run.epoch));
  expect(earlier.stories[0]).toMatchObject(own);
  const inOrder =
    /Seen at first[^]*Landed as[^]*Add a zebra[^]*Seen striped[^]*Add a walrus[^]*Not landed[^]*Add a dragon[^]*No wings/;
  expect(await text(project, 'report')).toMatch(inOrder);
  expect(await text(project, 'show', 'S1')).toMatch(inOrder);
  await expectOnlyHeldCommits(project, 'S1');

  project.git('merge', '--quiet', '--ff-only', zebra);
  const [partly] = (await project.status()).unaccepted;
  expect(partly).toMatchObject({
    id: 'S1',
    accepted: true,
    revisions: [{ accepted: true }, { accepted: false }],
  });
  expect(await text(project, 'status')).toMatch(/S1 +Build S1 +\w+ +accepted but for 1 revision/);
});
