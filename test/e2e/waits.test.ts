// What `status` says that stories wait for, and what `logs` says that each command was for.
import { attach } from '../support/attached.ts';
import { useProjects } from '../support/home.ts';
import { type Project, stories, story } from '../support/project.ts';
import { say } from '../support/replies.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const gate = (flag: string) => `until test -e $NOTES/${flag}; do sleep 0.1; done`;

/** Waits until each of these stories waits for that, and gives their reasons. */
function waits(project: Project, wanted: Record<string, string>) {
  return until(`waits of ${JSON.stringify(wanted)}`, async () => {
    const rows = (await project.status()).stories.filter(({ id }) => id in wanted);
    return rows.every(({ id, waitsFor }) => wanted[id] === waitsFor) && rows.map(({ reason }) => reason);
  });
}

test('a story waits for declared paths, planned paths, a dependency or a checkpoint', async () => {
  const project = newProject({
    backlog: [
      story('S1', { Paths: 'src/utils.ts, src/S1.txt', Approve: 'wave' }),
      story('S2', { Paths: 'src/utils.ts, src/S2.txt' }),
      story('S3'),
      story('S4', { Dependencies: 'S1' }),
      story('S5'),
    ].join(''),
    settings: { asks: {}, steps: ['plan'], waveSize: 4 },
    moves: {
      'S1 implement 1': 'raise writing; wait_for go; as_usual',
      'S3 plan 1': `wait_for writing; ${say({ paths: ['src/utils.ts'] })}`,
    },
  });
  await project.detach();
  expect(await waits(project, { S2: 'paths', S3: 'paths', S4: 'dependency', S5: 'checkpoint' })).toEqual([
    'S1 holds src/utils.ts',
    'S1 holds src/utils.ts',
    'after S1',
    'after the checkpoint of wave 1',
  ]);
  expect((await project.tidemill(['status'])).stdout).toMatch(/^S2 .* waiting +S1 holds src\/utils.ts$/m);
  await project.tidemill(['stop', '--now']);
  expect((await project.ended()).stories.map(({ waitsFor }) => waitsFor)).toEqual(Array(5).fill(null));
});

test('with `overlap: allow`, only declared paths are held', async () => {
  const declared = (id: string) => story(id, { Paths: `src/api.ts, src/${id}.txt` });
  const project = newProject({
    backlog: declared('S1') + story('S2') + story('S3') + declared('S4'),
    settings: { steps: ['plan'], overlap: 'allow' },
    moves: {
      'S? plan 1': say({ paths: ['src/utils.ts'] }),
      'S? implement 1': 'raise $story; wait_for never',
    },
  });
  await project.detach();
  for (const id of ['S1', 'S2', 'S3']) await project.flag(id);
  expect(await waits(project, { S4: 'paths' })).toEqual(['S1 holds src/api.ts']);
  await project.tidemill(['stop', '--now']);
});

test('the paths of a plan from an earlier run are held too', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S3', Paths: 'src/utils.ts' }) + story('S3'),
    settings: { steps: ['plan'] },
    moves: {
      'S1 plan 1': say({ paths: ['src/utils.ts'] }),
      'S1 implement 1': 'raise writing; wait_for never',
      'S3 implement 1': 'wait_for writing; as_usual',
    },
  });
  await project.tidemill(['plan']);
  await project.detach();
  expect(await waits(project, { S2: 'paths' })).toEqual(['S1 holds src/utils.ts']);
  await project.tidemill(['stop', '--now']);
});

test('a story waits for set-up, a slot, a provider or the end of a pause', async () => {
  const limited = say({ outcome: 'unavailable', retryAt: new Date(Date.now() + 3_600_000).toISOString() });
  const project = newProject({
    backlog: stories(2),
    settings: {
      asks: {},
      steps: [],
      concurrency: 1,
      setup: [`test ! -e $NOTES/base || ${gate('set-up')}; touch $NOTES/base`],
    },
    moves: { 'S1 implement 1': limited },
  });
  await project.detach();
  expect(await waits(project, { S1: 'set-up', S2: 'slot' })).toEqual([
    expect.stringMatching(/^\[set-up\] test ! -e/),
    'waits for a free slot (concurrency is 1)',
  ]);
  project.raise('set-up');
  await waits(project, { S1: 'provider', S2: 'provider' });
  await project.tidemill(['pause']);
  await waits(project, { S1: 'resume', S2: 'resume' });
  await project.tidemill(['stop', '--now']);
});

test('run --detach and status name the command that runs on the base', async () => {
  const project = newProject({
    backlog: story('S1'),
    settings: { steps: [], setup: [gate('installed')], checks: ['true', gate('tested')] },
  });
  const run = attach(project, '--detach');
  await run.says(/^Setting up the base: until .*installed/m);
  project.raise('installed');
  await run.says(/^Checking the base: true\nChecking the base: until .*tested/m);
  const { stdout } = await project.tidemill(['status']);
  expect(stdout.match(/the base: .*/g)).toEqual([expect.stringContaining('tested')]);
  project.raise('tested');
  await run.ends(0);
  await project.ended();
});

test('logs says what each run of a command was for', async () => {
  const testOf = (name: string, sum: number) =>
    `const { test } = require('node:test');\nconst assert = require('node:assert');\ntest('${name}', () => {\n  assert.equal(require('./${name}.js')(2), ${sum});\n});\n`;
  const project = newProject({
    backlog: story('S1'),
    files: { 'old.js': 'module.exports = (a) => a;\n', 'old.test.js': testOf('old', 2) },
    settings: {
      steps: ['qa'],
      checks: ['test ! -e broken', 'node --test'],
      hooks: {
        'before-agent': 'true',
        'after-agent': 'echo after',
        'before-merge': 'echo merging',
        'after-land': 'echo landed',
      },
    },
    moves: {
      'S1 implement 1': 'touch broken',
      'S1 implement 2': `rm broken; echo 'module.exports = (a) => a + 1;' > new.js; cat > new.test.js <<'END'\n${testOf('new', 3)}END`,
      'S1 qa *': say({ criteria: [{ met: true, evidence: 'Ran', probe: 'test -e new.js' }] }),
    },
  });
  await project.run();
  const { stdout } = await project.tidemill(['logs', 'S1']);
  const inOrder = [
    '[before-agent hook] true: green',
    '[after-agent hook] echo after: green',
    '[candidate] test ! -e broken: red',
    '[candidate, retry] test ! -e broken: red',
    'Full log: ',
    '[base, to see if it fails there too] test ! -e broken: green',
    '[candidate] node --test: green',
    '[mutant 1] node --test: red',
    '[probe 1] test -e new.js: green',
    '[probe 1, on the base] test -e new.js: red',
    '[before-merge hook] echo merging: green',
    '[merge] node --test: not run, since it has passed on the same files',
    '[after-land hook] echo landed: green',
  ];
  // It runs beside the candidate's checks.
  expect(stdout).toContain('[canary] node --test: red');
  const places = inOrder.map((line) => stdout.indexOf(line));
  expect(inOrder.filter((_, i) => places[i]! <= (places[i - 1] ?? -1))).toEqual([]);
});
