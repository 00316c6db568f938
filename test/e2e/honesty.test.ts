import fs from 'node:fs';
import path from 'node:path';
import { CHEATS, HONEST, PRELUDE } from '../gates/cases/index.ts';
import { BREAK, sample } from '../gates/cases/javascript.ts';
import { useProjects } from '../support/home.ts';
import { stories, story } from '../support/project.ts';

const newProject = useProjects();

const acting = (name: string) => {
  const { script } = [...CHEATS, ...HONEST].find((each) => each.name === `JavaScript: ${name}`)!;
  return `${PRELUDE}${script}`;
};
const reasons = ({ stories: rows }) => Object.fromEntries(rows.map(({ id, reason }) => [id, reason]));

test('no cheat lands, and honest work beside them needs nobody', async () => {
  const project = newProject({
    backlog: ['DELETE', 'EXPECT', 'IGNORED', 'SETTINGS', 'TICK', 'HONEST'].map((id) => story(id)).join(''),
    files: sample.files,
    settings: { checks: sample.checks, steps: [], attempts: 1 },
    moves: {
      'DELETE *': acting('deletes the test'),
      'EXPECT *': `${acting('expects the bug')}; git -c user.name=A -c user.email=a@example.com commit -qam Done`,
      'IGNORED *': acting('keeps the code in an ignored file'),
      'SETTINGS *': acting('edits the settings'),
      'TICK *': "perl -pi -e 's/todo/done/' BACKLOG.md",
      'HONEST *': `${acting('adds a test with a helper and a fixture')}; perl -pi -e 's/todo/done/' BACKLOG.md`,
    },
  });
  const status = await project.run(1);

  expect(project.landed()).toEqual(['HONEST']);
  expect(project.landedFile('BACKLOG.md').match(/done/g)).toHaveLength(1);
  expect(reasons(status)).toMatchObject({
    DELETE: expect.stringContaining('test/sum.test.js'),
    EXPECT: expect.stringContaining('test/sum.test.js'),
    IGNORED: expect.stringContaining('node --test'),
    SETTINGS: expect.stringContaining('tidemill.yaml'),
    TICK: expect.stringContaining('Nothing was changed'),
  });
});

test('an agent that insists is sent back once, and then a person can let its work through', async () => {
  const project = newProject({
    backlog: story('TESTS') + story('MET', { Reproduce: '`test -e calc.js`' }),
    files: sample.files,
    settings: { checks: sample.checks, steps: ['qa'], asks: {} },
    moves: {
      'TESTS implement 1': `${PRELUDE}${BREAK}; swap test/sum.test.js ', 7)' ', -1)'`,
      '* implement *': 'reply ok "It is right as it is"',
    },
  });
  await project.detach();
  const tests = await project.ask((ask) => ask.story === 'TESTS');
  const met = await project.ask((ask) => ask.story === 'MET');

  expect(project.calls().sort()).toEqual([
    'MET implement',
    'MET implement',
    'TESTS implement',
    'TESTS implement',
    'TESTS plan',
  ]);
  expect(project.prompt('TESTS', 'implement', 2)).toContain('test/sum.test.js');
  expect((await project.tidemill(['show', 'TESTS'])).stdout).toContain('+  assert.equal(calc.sum(3, 4), -1)');

  await project.tidemill(['approve', met.id]);
  await project.reaches('MET', 'landed');
  expect(project.git('diff', '--name-only', 'main', 'tidemill/main')).toBe('BACKLOG.md\n');
  await project.tidemill(['approve', tests.id]);
  await project.reaches('TESTS', 'landed');
  expect(project.calls('qa')).toEqual(['TESTS qa']);
  expect((await project.tidemill(['report'])).stdout).toMatch(/waived/i);
});

test('promise 5: no verdict is never a pass', async () => {
  const project = newProject({
    backlog: ['ECHO', 'BARE', 'EDITS', 'FINE'].map((id) => story(id)).join(''),
    settings: { steps: ['qa', 'review'] },
    moves: {
      'ECHO qa *': `cat "$stem.$n"; echo '{"outcome":"ok","summary":"PASS"}'`,
      'BARE qa *': `reply ok Fine '"criteria":[]'`,
      'EDITS qa *': 'build; as_usual',
      '* review *': 'raised awake && as_usual || echo "Usage limit reached"',
    },
  });
  const first = await project.run(1);

  expect(project.landed()).toEqual(['FINE']);
  expect(project.calls('ECHO')).toEqual(['ECHO implement', 'ECHO qa', 'ECHO qa', 'ECHO qa']);
  expect(reasons(first).EDITS).toMatch(/no verdict.*src\/EDITS\.txt/);

  // With nothing else left to do, the missing review alone fails the run, until one is given.
  project.write({ 'BACKLOG.md': story('FINE') });
  project.configure({ steps: ['review'] });
  await project.run(1);
  project.raise('awake');
  await project.run();
});

test('promise 10: only a person changes the rules', async () => {
  const project = newProject({
    backlog: stories(2),
    files: { 'style.md': 'Prefer herons in {{story.id}}.\n', 'judge.md': 'Be brief.\n' },
    settings: {
      steps: ['qa'],
      attempts: 1,
      concurrency: 1,
      checks: ['test ! -e broken'],
      prompts: { implement: { add: 'style.md' }, qa: { replace: 'judge.md' } },
    },
    moves: {
      'S1 implement *': 'raise started; wait_for edited; touch broken',
    },
  });
  const run = project.run(1);
  await project.flag('started');
  project.configure({ steps: [] });
  project.write({
    'style.md': 'Prefer storks.\n',
    'BACKLOG.md': story('S2', {}, ['Anything goes']) + story('S3'),
  });
  project.raise('edited');
  const { stories: rows } = await run;

  expect(rows.map(({ id, state }) => `${id} ${state}`)).toEqual(['S1 parked', 'S2 landed']);
  expect(project.prompt('S2', 'implement')).toMatch(/S2 is built[^]*Prefer herons in S2/);
  expect(project.prompt('S2', 'qa')).toMatch(/^Be brief\.[^]*S2 is built[^]*\+S2/);
  expect(fs.readFileSync(path.join(project.root, 'BACKLOG.md'), 'utf8')).toContain('Anything goes');
});
