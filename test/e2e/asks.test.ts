import { execa } from 'execa';
import { packageFile } from '../../src/home/package.ts';
import { type Project, stories, story, useProjects } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const PATIENT = { steps: [], asks: {} };

/** As from the Web UI: nothing checks the payload on its way. */
async function signal(project: Project, ...signals: [name: string, payload: unknown][]) {
  const { run, services } = await project.status();
  for (const [name, payload] of signals) {
    const target = ['--address', services.server.address, '--workflow-id', run.id];
    const args = ['workflow', 'signal', ...target, '--name', name, '--input', JSON.stringify(payload)];
    await execa('temporal', args, { env: project.env });
  }
}

test('promise 8: an answer opens only the ask it names', async () => {
  const project = newProject({
    backlog: story('S1'),
    settings: { ...PATIENT, approve: ['plan', 'merge', 'wave'], checks: ['! grep -rq broken src'] },
    moves: {
      'S1 plan *': 'reply ok "Plan number $n"',
      'S1 implement 2': 'echo broken > src/S1.txt; raise reworking; wait_for early',
      'S1 implement 3': 'echo mended > src/S1.txt',
    },
  });
  await project.detach();

  const plan = await project.ask();
  await project.tidemill(['reject', plan.id, 'Plan for a zebra']);
  const newPlan = await project.ask(({ id }) => id !== plan.id);
  expect(project.prompt('S1', 'plan', 2)).toContain('Plan for a zebra');
  const { stdout } = await project.tidemill(['status']);
  expect(stdout).toContain('Plan number 2');
  expect(stdout).toContain(`tidemill approve ${newPlan.id}`);
  expect(project.calls('implement')).toEqual([]);
  await project.tidemill(['approve', newPlan.id]);

  const merge = await project.ask(({ kind }) => kind === 'merge');
  await project.tidemill(['reject', merge.id, 'Mention the okapi']);
  await project.flag('reworking');
  const nextId = merge.id.replace(/\d+$/, (number) => Number(number) + 1);
  await signal(project, ['approve', { ask: nextId }]);
  project.raise('early');

  // The rework broke a check, so it is mended before anyone is asked again.
  const newMerge = await project.ask();
  expect(newMerge.id).toBe(nextId);
  expect(project.calls('implement')).toHaveLength(3);
  expect(project.prompt('S1', 'implement', 2)).toContain('Mention the okapi');
  await signal(
    project,
    ['approve', { ask: merge.id }],
    ['approve', 42],
    ['answer', { ask: nextId, text: 'yes' }],
  );
  const shown = await until('the signals to be ignored', async () => {
    const { stdout: text } = await project.tidemill(['status']);
    return text.includes('Ignored answer') && text;
  });
  expect(shown).toContain(`there is no open ask ${merge.id}`);
  expect(shown).toContain('+mended');
  await project.tidemill(['approve', merge.id], 2);
  expect(project.landed()).toEqual([]);
  await signal(project, ['approve', { ask: nextId }]);

  const wave = await project.ask(({ kind }) => kind === 'wave');
  await project.tidemill(['approve', wave.id]);
  await project.run();
  expect(project.landedFile('src/S1.txt')).toBe('mended\n');
  expect((await project.tidemill(['report'])).stdout).toMatch(
    /\S+@\S+ +\| reject \S+ S1 .*Mention the okapi/,
  );
});

test('a question holds up only its dependants, is answered with no worker, and an action outlives the run', async () => {
  const selfApproval = `'${process.execPath}' '${packageFile('dist', 'tidemill.js')}' skip S1 2>"$NOTES/refusal"`;
  const project = newProject({
    backlog: stories(2) + story('S3', { Dependencies: 'S1' }),
    settings: { ...PATIENT, concurrency: 1, attempts: 1 },
    moves: {
      'S1 implement 1': 'reply question "Comma or semicolon?"',
      'S2 implement 1': `${selfApproval}; build; reply ok Built '"actions":["Create the API key"]'`,
    },
  });
  await project.detach();
  const action = await project.ask(({ kind }) => kind === 'action');
  expect(project.landed()).toEqual(['S2']);
  expect(project.note('refusal')).toContain('is for people');

  const { asks, services } = await project.status();
  expect(asks[0]).toMatchObject({ kind: 'question', story: 'S1', text: 'Comma or semicolon?' });
  process.kill(services.worker.pid, 'SIGKILL');
  await until('status to know', async () => (await project.status()).run.state === 'interrupted');
  expect((await project.tidemill(['answer', asks[0].id, 'A tab'])).stdout).toContain('stored');
  await project.tidemill(['answer', asks[0].id, 'A comma'], 2);

  expect((await project.run()).asks).toMatchObject([{ id: action.id, text: 'Create the API key' }]);
  expect(project.prompt('S1', 'implement', 2)).toMatch(/Comma or semicolon\?[^]*A tab/);
  await project.tidemill(['approve', action.id]);
  expect((await project.status()).asks).toEqual([]);
});

test('parallel stories stop at the budget, what they finished lands, and an ask raises it', async () => {
  const project = newProject({
    backlog: stories(4),
    settings: { ...PATIENT, budget: { usd: 1 } },
    moves: { '*': `build; reply ok Built '"usage":{"costUsd":0.4}'` },
  });
  const { stderr } = await project.tidemill(['run', '--detach']);
  expect(stderr).toMatch(/may not report its cost[^]*4 open stories[^]*Budget: \$1/);
  const ask = await project.ask();
  await until('two stories', () => project.landed().length === 2);
  expect(project.calls()).toHaveLength(2);

  await project.tidemill(['answer', ask.id, 'lots'], 2);
  await project.tidemill(['answer', ask.id, '$1.20']);
  const again = await project.ask(({ id }) => id !== ask.id);
  await project.tidemill(['reject', again.id]);
  const { usage } = await project.run(1);
  expect(usage.costUsd).toBeCloseTo(1.2);
  expect(project.landed()).toHaveLength(3);
});
