import { useProjects } from '../support/home.ts';
import { type Project, stories, story } from '../support/project.ts';
import { find, propose, say } from '../support/replies.ts';

const newProject = useProjects();

async function list(project: Project, ...args: string[]) {
  return JSON.parse((await project.tidemill([...args, '--json'])).stdout);
}

test('deferred work is kept across runs, holds a story back, and is swept once', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: ['review'], asks: {} },
    moves: {
      'S1 implement 1': `build; ${say({ deferred: ['Feed the yak', 'Wash the okapi'] })}`,
      '1 review 1': find('minor', 'Rename the zebra'),
    },
  });
  await project.run();
  const { entries } = await list(project, 'ledger');
  expect(entries).toMatchObject([
    { summary: 'Feed the yak', origin: 'implement of S1' },
    { summary: 'Wash the okapi' },
    { summary: 'Rename the zebra', file: 'src/S1.txt', origin: 'review of wave 1' },
  ]);
  const [yak, okapi, zebra] = entries.map(({ id }) => id);

  // One entry has a story of the user's, and another has none yet.
  const more =
    story('S2', { 'Held by': yak }) + story('S3', { Closes: yak }) + story('S4', { 'Held by': zebra });
  project.write({ 'BACKLOG.md': `# Backlog\n\n${stories(1)}${more}` });
  project.configure({ steps: [], asks: {} });
  const status = await project.run(1);
  expect(project.landed()).toEqual(['S1', 'S3', 'S2']);
  expect(status.stories.find(({ id }) => id === 'S4').reason).toContain(zebra);

  project.script({
    'sweep decompose 1': 'reply question "Is the okapi clean?"',
    'sweep decompose 2': propose(
      { D0: {}, D1: { closes: [zebra], dependsOn: ['D0'] } },
      { resolved: [okapi] },
    ),
  });
  await project.tidemill(['sweep', '--detach']);
  await project.tidemill(['answer', (await project.ask()).id, 'Spotless']);
  expect((await project.ended()).run.exitCode).toBe(0);
  expect(project.prompt('sweep', 'decompose', 2)).toMatch(/Wash the okapi[^]*Rename the zebra[^]*Spotless/);
  expect(project.prompt('sweep', 'decompose', 2)).not.toContain('yak');
  expect(project.landed().at(-1)).toBe('D1');
  expect((await project.tidemill(['sweep'])).stdout).toContain('Nothing to sweep');
  expect((await project.tidemill(['accept', 'D1'])).stdout).toContain('Accepted D0, D1 into');
});

test('a setting sweeps within the run, and notes reach later stories and runs until they are pruned', async () => {
  const notes = ['An old note that has to make room', 'Build with -j1', 'Tabs, not spaces'];
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], sweep: 'wave', limits: { notesBytes: 40 } },
    moves: {
      'S1 implement 1': `build; ${say({ notes, deferred: ['Feed the yak'] })}`,
      'sweep-1 decompose 1': propose({ D1: {} }),
    },
  });
  await project.run();
  expect(project.landed()).toEqual(['S1', 'D1']);
  expect(project.prompt('D1', 'implement')).toContain('Build with -j1');
  expect((await list(project, 'ledger')).entries).toEqual([]);

  const kept = (await list(project, 'notes')).notes;
  expect(kept.map(({ text }) => text)).toEqual(notes.slice(1));
  await project.tidemill(['notes', '--drop', kept[0].id]);
  project.write({ 'BACKLOG.md': `# Backlog\n\n${stories(2)}` });
  await project.run();
  expect(project.prompt('S2', 'implement')).toContain('Tabs, not spaces');
  expect(project.prompt('S2', 'implement')).not.toContain('-j1');
  expect(project.calls('decompose')).toHaveLength(1);
});
