import fs from 'node:fs';
import { useProjects } from '../support/home.ts';
import { signal, workerOf } from '../support/processes.ts';
import { stories, story } from '../support/project.ts';
import { signaller } from '../support/signaller.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const BUSY = { 'S1 implement 1': 'raise busy; wait_for go; as_usual' };
const backlogOf = (...texts: string[]) => ({ 'BACKLOG.md': `# Backlog\n\n${texts.join('')}` });
const after = (id: string, criteria?: string[]) => story(id, { Dependencies: 'S1' }, criteria);

test('refresh takes new stories and the text of unstarted ones, and refuses bad text with its line', async () => {
  const project = newProject({
    backlog: story('S1') + after('S2') + after('S3'),
    settings: { steps: [] },
    moves: BUSY,
  });
  await project.detach();
  await project.flag('busy');

  project.write(backlogOf(story('S1'), story('S4', { Dependencies: 'S99' })));
  expect((await project.tidemill(['refresh'], 2)).stderr).toMatch(/BACKLOG\.md:\d+: S4 depends on S99/);
  const send = await signaller(project);
  await send('refresh', {});
  await until('its refusal', async () =>
    (await project.status()).notices.some(({ text }) => /Ignored refresh: BACKLOG\.md:\d+/.test(text)),
  );

  project.write(
    backlogOf(story('S1', {}, ['Too late']), story('S2', { Dependencies: 'S4' }, ['A zebra']), after('S4')),
  );
  const { stdout, stderr } = await project.tidemill(['refresh']);
  expect(stdout).toBe('Took S4. Updated S2. Withdrew S3.');
  expect(stderr).toContain('The new text of S1 is not taken');
  project.raise('go');
  expect((await project.ended()).run.exitCode).toBe(0);
  expect(project.landed()).toEqual(['S1', 'S4', 'S2']);
  expect(project.prompt('S2', 'implement')).toContain('A zebra');
});

test('add gives a live run that one story, as it was when it was added, also with no worker', async () => {
  const project = newProject({ backlog: story('S1') + after('S2'), settings: { steps: [] }, moves: BUSY });
  await project.detach();
  await project.flag('busy');
  signal(await workerOf(project), 'SIGKILL');
  await until('no worker', async () => (await project.status()).run.state === 'interrupted');

  project.write(backlogOf(story('S1'), after('S2', ['Half written'])));
  const { stdout } = await project.tidemill([
    'add',
    'Feed the zebra',
    '--criterion',
    'It is fed',
    '--after',
    'S2',
  ]);
  expect(stdout).toBe('S3');
  const file = `${project.root}/BACKLOG.md`;
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('It is fed', 'Edited since'));
  project.raise('go');
  await project.run();
  expect(project.landed()).toEqual(['S1', 'S2', 'S3']);
  expect(project.prompt('S2', 'implement')).not.toContain('Half written');
  expect(project.prompt('S3', 'implement')).toContain('It is fed');
});

test('run --story on a live run takes the story and what it needs, or refuses', async () => {
  const project = newProject({ backlog: stories(3), settings: { steps: [] }, moves: BUSY });
  await project.detach('--story', 'S1');
  await project.flag('busy');
  expect((await project.tidemill(['run', '--story', 'S9', '--detach'], 2)).stderr).toContain(
    'There is no story S9',
  );

  project.write(backlogOf(stories(3), story('S9', { Dependencies: 'S2' })));
  expect((await project.tidemill(['run', '--story', 'S9', '--detach'])).stderr).toContain('Took S2, S9.');
  await project.reaches('S9', 'landed');
  project.raise('go');
  await project.ended();
  expect(project.landed()).toEqual(['S2', 'S9', 'S1']);
});

test('run --story starts the parked stories that it needs again, and refuses while one is skipped', async () => {
  const project = newProject({
    backlog: stories(3) + story('S4', { Dependencies: 'S2' }) + story('S5', { Dependencies: 'S3' }),
    settings: { steps: [] },
    moves: { ...BUSY, 'S2 implement 1': 'reply question "Which?"', 'S3 implement 1': 'wait_for never' },
  });
  await project.detach();
  await project.tidemill(['skip', 'S3']);
  await Promise.all([project.reaches('S4', 'blocked'), project.reaches('S5', 'blocked')]);
  expect((await project.tidemill(['run', '--story', 'S5', '--detach'], 2)).stderr).toContain(
    'Needs S3, which is skipped',
  );
  await project.detach('--story', 'S4');
  await project.reaches('S4', 'landed');
  await project.tidemill(['stop', '--now']);
});

test('nothing that an agent writes becomes a story', async () => {
  const project = newProject({ backlog: story('S1') + after('S2'), settings: { steps: [] } });
  const tidemill = `"${process.execPath}" "${project.cli}" -C "${project.root}"`;
  project.script({
    'S1 implement 1': `printf '## S7 — Mine\\n' >> BACKLOG.md
      for command in 'add Mine' refresh 'revise S1 Mine' 'takeover S2' 'handback S2'; do ${tidemill} $command 2>> "$NOTES/refusals"; done
      as_usual`,
    'S2 implement 1': 'raise busy; wait_for go; as_usual',
  });
  await project.detach();
  await project.flag('busy');
  expect((await project.tidemill(['refresh'])).stdout).toBe('Nothing new is taken.');
  project.raise('go');
  expect((await project.ended()).stories.map(({ id }) => id)).toEqual(['S1', 'S2']);
  expect(project.note('refusals')!.match(/is for people/g)).toHaveLength(5);
});

test('with no run, add starts a backlog and refresh only reads it', async () => {
  const project = newProject({ settings: { steps: [] } });
  expect((await project.tidemill(['add', 'First'])).stdout).toBe('S1');
  expect((await project.tidemill(['add', 'Second', '--after', 'S7'], 2)).stderr).toContain('S7');
  expect((await project.tidemill(['refresh'])).stdout).toContain('the next `tidemill run`');
  await project.run();
  expect(project.landed()).toEqual(['S1']);
});
