import { packageFile } from '../../src/system/package-files.ts';
import { attach } from '../support/attached.ts';
import { useProjects } from '../support/home.ts';
import { stories, story } from '../support/project.ts';
import { signaller } from '../support/signaller.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const PATIENT = { steps: [], asks: {} };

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
  const run = attach(project);

  await project.tidemill(['reject', await run.ask('plan'), 'Plan for a zebra']);
  const plan = await run.ask('plan');
  expect(project.prompt('S1', 'plan', 2)).toContain('Plan for a zebra');
  expect((await project.tidemill(['status'])).stdout).toMatch(
    new RegExp(`waiting for you[^]*Plan number 2[^]*tidemill approve ${plan}`),
  );
  expect(project.calls('implement')).toEqual([]);
  const signal = await signaller(project);
  await signal('approve', { ask: plan });

  const rejected = await run.ask('merge');
  await project.tidemill(['reject', rejected, 'Mention the okapi']);
  await project.flag('reworking');
  const merge = rejected.replace(/\d+$/, (number) => String(Number(number) + 1));
  await signal('approve', { ask: merge });
  await run.says(new RegExp(`Ignored approve: there is no open ask ${merge}`));
  project.raise('early');

  // The rework broke a check, so it is mended before anyone is asked again.
  expect(await run.ask('merge')).toBe(merge);
  await run.says(/\+mended/);
  expect(project.calls('implement')).toHaveLength(3);
  expect(project.prompt('S1', 'implement', 2)).toContain('Mention the okapi');
  await signal('approve', { ask: rejected });
  await signal('stop', {}, '--input-meta', 'encoding=json/protobuf');
  await signal('answer', { ask: merge, text: 'yes' });
  await run.says(new RegExp(`no open ask ${rejected}[^]*Ignored stop[^]*Ignored answer`));
  await project.tidemill(['approve', rejected], 2);
  expect(project.landed()).toEqual([]);
  await signal('approve', { ask: merge });

  await signal('approve', { ask: await run.ask('wave') });
  await run.ends();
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
  const run = attach(project);
  const [question, action] = [await run.ask('question'), await run.ask('action')];
  expect(project.landed()).toEqual(['S2']);
  expect(project.note('refusal')).toContain('is for people');
  await run.leave();

  process.kill((await project.status()).services.worker.pid, 'SIGKILL');
  await until('status to know', async () => (await project.status()).run.state === 'interrupted');
  expect((await project.tidemill(['answer', question, 'A tab'])).stdout).toContain('stored');
  await project.tidemill(['answer', question, 'A comma'], 2);

  expect((await project.run()).asks).toMatchObject([{ id: action, text: 'Create the API key' }]);
  expect(project.prompt('S1', 'implement', 2)).toMatch(/Comma or semicolon\?[^]*A tab/);
  await project.tidemill(['approve', action]);
  expect((await project.status()).asks).toEqual([]);
});

test('parallel stories stop at the budget, what they finished lands, and an ask raises it', async () => {
  const project = newProject({
    backlog: stories(4),
    settings: { ...PATIENT, budget: { usd: 1 } },
    moves: { '*': `build; reply ok Built '"usage":{"costUsd":0.4}'` },
  });
  const run = attach(project);
  const ask = await run.ask('budget');
  await run.says(/may not report its cost[^]*Budget: \$1[^]*4 stories to do/);
  await run.says(/landed as[^]*landed as/);
  expect(project.calls()).toHaveLength(2);

  await project.tidemill(['answer', ask, 'lots'], 2);
  await project.tidemill(['answer', ask, '$1.20']);
  await project.tidemill(['reject', await run.ask('budget')]);
  expect((await run.ends(1)).usage.costUsd).toBeCloseTo(1.2);
  expect(project.landed()).toHaveLength(3);
});
