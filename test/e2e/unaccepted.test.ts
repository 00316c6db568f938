// What `status`, `report` and `show` say of work that has landed in any run.
import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { BRANCH, type Project, stories, story } from '../support/project.ts';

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
    project.note('report.html'),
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

  // The next run replays the branch on the moved base, and `clean` then drops the old commits and logs.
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
  expect(await text(project, 'report')).toMatch(
    /### S2: Build S2\n\n.*\n\nIts evidence has been cleaned away/,
  );
  await expectOnlyHeldCommits(project, 'S2', '--run', first.run.epoch);

  await project.tidemill(['accept', 'S3']);
  expect(await unaccepted(project)).toEqual(['S2']);
  await project.tidemill(['ledger', '--close', status.deferred[0].id]);
  await project.tidemill(['accept']);
  expect(await project.status()).toMatchObject({ unaccepted: [], deferred: [], services: { server: null } });
  expect(await text(project, 'status')).not.toContain('accept');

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
