import { execa } from 'execa';
import fs from 'node:fs';
import { useProjects } from '../support/home.ts';
import { signal, workerOf } from '../support/processes.ts';
import { BRANCH, type Project, stories, story } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

function append(project: Project, text: string) {
  fs.appendFileSync(`${project.root}/BACKLOG.md`, text);
}

function hasFollowed(project: Project) {
  const text = `Followed the base to ${project.git('rev-parse', 'main').slice(0, 10)}`;
  return notices(project, text);
}

function notices(project: Project, text: string) {
  return until(text, async () =>
    (await project.status()).notices.some((notice) => notice.text.includes(text)),
  );
}

test('it takes committed stories, follows the base across a crash and continue-as-new, and stays until stop', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], limits: { historyEvents: 30 } },
    moves: { 'S2 implement 1': 'cp new.txt seen.txt; as_usual' },
  });
  await project.detach('--watch');
  await project.reaches('S1', 'landed');

  append(project, story('S2', { Dependencies: 'S1' }));
  project.write({ 'new.txt': 'new\n' });
  project.commit('Add a story');
  append(project, story('S3'));
  await project.reaches('S2', 'landed');
  expect(project.landedFile('seen.txt')).toBe('new\n');
  expect(project.git('merge-base', 'main', BRANCH)).toBe(project.git('rev-parse', 'main'));
  const { stories: rows } = await project.status();
  expect(rows.map(({ id }) => id)).toEqual(['S1', 'S2']);
  expect(project.git('rev-parse', `${BRANCH}~1`).trim()).toBe(rows[0].commit);

  await project.tidemill(['accept']);
  await hasFollowed(project);
  signal(await workerOf(project), 'SIGKILL');
  project.commit('Add another');
  await project.detach();
  await project.reaches('S3', 'landed');
  await project.tidemill(['stop']);
  expect((await project.ended()).run.state).toBe('stopped');
  expect(project.landed()).toEqual(['S1', 'S2', 'S3']);
  expect(project.calls()).toHaveLength(3);
});

test('a parked story stays parked until an edit, and a red base or bad text stops nothing', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: [], checks: ['! test -e red'] },
    moves: { 'S2 implement 1': 'reply question "Which?"' },
  });
  await project.detach('--watch');
  await Promise.all([project.reaches('S1', 'landed'), project.reaches('S2', 'parked')]);

  project.write({ red: '' });
  project.commit('Break the base');
  await notices(project, 'The run stays on its last base');
  project.git('rm', '--quiet', 'red');
  append(project, story('S3', { Dependencies: 'S99' }));
  project.commit('Mend the base, and break the backlog');
  await notices(project, 'S3 depends on S99');
  await hasFollowed(project);
  expect(project.calls()).toHaveLength(2);

  project.write({ 'BACKLOG.md': `# Backlog\n\n${story('S1')}${story('S2', {}, ['The left one'])}` });
  project.commit('Say which');
  await project.reaches('S2', 'landed');
  expect(project.prompt('S2', 'implement', 2)).toContain('The left one');
  expect(project.landed()).toEqual(['S1', 'S2']);
  await project.tidemill(['stop']);
});

test('a landed story that conflicts with the new base runs again, and one at work lands on it', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: [] },
    moves: { 'S2 implement 1': 'wait_for go; as_usual' },
  });
  await project.detach('--watch');
  await project.reaches('S1', 'landed');
  project.write({ 'src/S1.txt': 'by hand\n' });
  project.commit('Write the same file');
  await notices(project, 'Left out S1');
  project.raise('go');
  await until('both', () => project.landed().length === 2);
  expect(project.landedFile('src/S1.txt')).toBe('by hand\nS1\n');
  await project.tidemill(['stop']);
});

test('with no story yet it waits in one activity, with no timer, and then takes the first', async () => {
  const project = newProject({ files: { 'BACKLOG.md': '# Backlog\n' }, settings: { steps: [] } });
  await project.detach('--watch');
  const { run, services } = await project.status();
  const target = ['--address', services.server.address, '--workflow-id', run.id, '--output', 'json'];
  const temporal = async (verb: string) =>
    JSON.parse((await execa('temporal', ['workflow', verb, ...target], { env: project.env })).stdout);
  await until(
    'a heartbeat',
    async () => (await temporal('describe')).pendingActivities?.[0]?.lastHeartbeatTime,
  );
  const { events } = await temporal('show');
  expect(events.at(-1).activityTaskScheduledEventAttributes.activityType.name).toBe('awaitBaseMove');
  expect(events.filter(({ eventType }) => eventType.includes('TIMER'))).toEqual([]);
  expect((await project.tidemill(['status'])).stdout).toContain('watching for commits');

  append(project, '\n- [ ] Feed the zebra\n');
  project.commit('Start a checklist');
  await until('its landing', () => project.landed().length === 1);
  expect(project.landedFile('BACKLOG.md')).toContain('- [x] Feed the zebra');
  await project.tidemill(['stop']);
});
