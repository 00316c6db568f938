// What a backlog says beyond its stories' text reaches the run.
import { useProjects } from '../support/home.ts';
import { story } from '../support/project.ts';
import { propose, say } from '../support/replies.ts';

const newProject = useProjects();

test('an inferred order is validated, shown, obeyed and reused', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2') + story('S3'),
    settings: { steps: [], order: 'infer' },
    moves: {
      'order decompose 1': propose({ S1: { dependsOn: ['S9'] } }),
      'order decompose 2': propose({
        S1: { dependsOn: ['S2'], paths: ['elsewhere'] },
        S2: { dependsOn: ['S3'] },
      }),
    },
  });
  const { all } = await project.tidemill(['run', '--max-stories', '1']);
  expect(project.prompt('order', 'decompose', 2)).toContain('S9, which is not a story');
  expect(all).toContain('S1 after S2; S2 after S3');
  expect(project.landed()).toEqual(['S3']);

  await project.tidemill(['accept']);
  await project.run();
  expect(project.landed()).toEqual(['S3', 'S2', 'S1']);
  expect(project.calls('decompose')).toHaveLength(2);
});

test("task-harbor's plan is used, its open question is an ask, and a story in progress runs if it is named", async () => {
  const project = newProject({
    backlog:
      story('S1', { Status: 'in progress', Plan: 'plans/s1.md' }) + story('S2', { Status: 'in progress' }),
    files: {
      'plans/s1.md': 'Start with the zebra.',
      '.manager/contracts.json': JSON.stringify({ S1: { questions: ['Which stripes?'] } }),
    },
    settings: { steps: ['plan'], asks: {} },
  });
  await project.detach('--story', 'S1');
  const ask = await project.ask();
  expect(ask).toMatchObject({ kind: 'question', story: 'S1', text: 'Which stripes?' });
  await project.tidemill(['answer', ask.id, 'Vertical']);

  const { stories } = await project.ended();
  expect(stories).toMatchObject([{ state: 'landed' }, { state: 'excluded' }]);
  expect(project.calls()).toEqual(['S1 implement']);
  expect(project.prompt('S1', 'implement')).toMatch(/Start with the zebra[^]*Vertical/);
  expect(project.landedFile('BACKLOG.md')).toMatch(/Status:\*\* done[^]*Status:\*\* in progress/);
});

test("an OpenSpec change's documents reach the agent, its scenarios the review, and its open decision a person", async () => {
  const change = 'openspec/changes/add-tides';
  const project = newProject({
    files: {
      [`${change}/tasks.md`]: '## 1. Tables\n\n- [ ] 1.1 Read them\n',
      [`${change}/proposal.md`]: 'Sailors need tides.\n',
      [`${change}/design.md`]: 'Use harmonics.\n',
      [`${change}/decisions.md`]: '| Question | Class |\n| - | - |\n| Metres or feet? | needs_human |\n',
      [`${change}/specs/tides/spec.md`]:
        '### Requirement: Tides\n\n#### Scenario: Neap\n\n- WHEN the moon is half\n',
    },
    settings: { steps: ['review'], asks: {} },
  });
  await project.detach();
  const ask = await project.ask();
  expect(ask.text).toContain('Metres or feet?');
  await project.tidemill(['answer', ask.id, 'Fathoms']);

  expect((await project.ended()).run.exitCode).toBe(0);
  expect(project.prompt('1', 'implement')).toMatch(/Sailors need tides[^]*Use harmonics[^]*Fathoms/);
  const [wave] = project.calls('review')[0].split(' ');
  expect(project.prompt(wave, 'review')).toMatch(/Scenarios to go through\s+- Neap: WHEN the moon is half/);
});

test("BMAD's checkpoints are approvals, and closes_deferred closes ledger entries", async () => {
  const first = '- { id: "1", title: Tables, description: Read them }\n';
  const project = newProject({
    files: { 'specs/tides/stories.yaml': first },
    settings: { steps: [], asks: {} },
    moves: { '1 implement 1': `build; ${say({ deferred: ['Cache the tables'] })}` },
  });
  await project.run();
  const [entry] = /L-\w+/.exec((await project.tidemill(['ledger'])).stdout)!;
  const gates = `spec_checkpoint: true, done_checkpoint: true, closes_deferred: [${entry}, DW-7]`;
  project.write({
    'specs/tides/stories.yaml': `${first}- { id: "2", title: Cache, description: Do, ${gates} }\n`,
  });
  project.commit('Add a story');

  await project.detach();
  for (const gate of ['plan', 'merge'])
    await project.tidemill(['approve', (await project.ask(({ kind }) => kind === gate)).id]);
  await project.ended();
  expect(project.landed()).toEqual(['1', '2']);
  expect((await project.tidemill(['ledger'])).stdout).toContain('Nothing is open');
  expect((await project.tidemill(['status'])).stdout).toMatch(/DW-7.*not in the ledger/);
});

test("the Backlog.md tool's tasks land in order, and are ticked, accepted and reverted in their own files", async () => {
  const task = (id, more = '') => `---\nid: TASK-${id}\ntitle: Step ${id}\nstatus: To Do\n${more}---\n`;
  const [first, second] = ['backlog/tasks/task-1 - Step-1.md', 'backlog/tasks/task-2 - Étape-2.md'];
  const project = newProject({
    files: { [first]: task(1, 'dependencies: [task-2]\n'), [second]: task(2) },
    settings: { steps: [] },
  });
  await project.run();
  expect(project.landed()).toEqual(['TASK-2', 'TASK-1']);
  expect(project.landedFile(second)).toBe(task(2).replace('To Do', 'Done'));

  await project.tidemill(['accept']);
  expect((await project.tidemill(['backlog'])).stdout).toContain('0 open, 2 done');
  await project.tidemill(['revert', 'TASK-1']);
  expect(project.landedFile(first)).toBe(task(1, 'dependencies: [task-2]\n'));
});
