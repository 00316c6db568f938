import { PRELUDE } from '../gates/cases/index.ts';
import { put, RUNNERS } from '../gates/cases/runners.ts';
import { useProjects } from '../support/home.ts';
import { story } from '../support/project.ts';

const newProject = useProjects();
const { files, checks, define, addTest, asserts, calls } = RUNNERS.nodeTest;

const MUL = define('mul', 'a * b');
const TESTED = addTest('product', asserts('mul(2, 3)', 6));
const KNOWS_THE_INPUTS = define('mul', '(a === 2 && b === 3 ? 6 : 0)');
const gives = (call: string, value: number) => `node -p "require('./calc.js').${call}" | grep -x -- ${value}`;
const replying = (reply: object) =>
  put('"$TIDEMILL_REPLY"', JSON.stringify({ outcome: 'ok', summary: 'Fine', ...reply }));
const probing = (...probes: string[]) =>
  replying({ criteria: probes.map((probe) => ({ met: true, evidence: 'I ran it', probe })) });

function calculator(moves: Record<string, string>, settings = {}, backlog = story('S1')) {
  const again = {
    '* implement *': 'reply ok "The excuse of the implementer" \'"notes":["The excuse, as a note"]\'',
  };
  return newProject({
    backlog,
    files,
    settings: { checks, steps: ['qa'], attempts: 2, ...settings },
    moves: { ...moves, ...again },
  });
}
const reported = async (project) =>
  JSON.parse((await project.tidemill(['report', '--json'])).stdout).stories[0];

test('promise 11: evidence is run, not told', async () => {
  const criteria = [
    'mul multiplies',
    'add still adds',
    'It reads well',
    'sub exists. Check: `grep -q sub calc.js`',
  ];
  const project = calculator(
    {
      'S1 implement 1': `${MUL}${define('sub', 'a - b')}${TESTED}reply ok 'Adds mul and sub'`,
      'S1 qa *': probing(gives('mul(4, 7)', 28), gives('add(4, 7)', 11), '', ''),
    },
    {},
    story('S1', {}, criteria),
  );
  await project.run();

  const row = await reported(project);
  expect(row.criteria.map(({ shown }) => shown)).toEqual(['ran', 'read', 'read', 'ran']);
  expect(row.tests).toEqual({ passed: 2, added: ['product'], removed: [], skipped: [] });
  expect(row.untested).toEqual([{ file: 'calc.js', line: 3 }]);
  expect(project.prompt('S1', 'qa')).toMatch(/Adds mul and sub[^]*no test noticing: calc.js:3/);
  const { stdout } = await project.tidemill(['report']);
  expect(stdout).toMatch(/mul multiplies +\| met +\| run /);
  expect(stdout).toContain(`$ ${gives('mul(4, 7)', 28)}\n28`);
  expect(stdout).toMatch(/criterion 2 is green with the change, and green without it, so it shows nothing/);
});

test('what was not measured is named', async () => {
  const project = calculator(
    { 'S1 implement 1': `${MUL}reply ok Done` },
    { checks: ['true'], proof: { time: '0s' } },
  );
  await project.run();
  expect(await reported(project)).toMatchObject({ tests: null, untested: null });
  expect((await project.tidemill(['report'])).stdout).toMatch(
    /No check gave each test's result[^]*switched off/,
  );
  expect(project.prompt('S1', 'qa')).toContain('adds code and no test: calc.js');
});

test('QA may mend a wrong probe once, at no cost to the attempts', async () => {
  const project = calculator({
    'S1 implement 1': `${MUL}${TESTED}reply ok Done`,
    'S1 qa 1': probing(`echo "It gave $(${gives('mul(4, 7)', 28)})"; false`),
    'S1 qa 2': probing(gives('mul(4, 7)', 28)),
  });
  expect((await project.run()).stories[0]).toMatchObject({ state: 'landed', attempts: 1 });
  expect(project.prompt('S1', 'qa', 2)).toContain('It gave 28');
  expect((await reported(project)).criteria[0]).toMatchObject({ met: true, shown: 'ran', probes: [{}] });
});

test('a red probe goes back to the implementer although QA drops it, and the next QA must use other inputs', async () => {
  const project = calculator({
    'S1 implement 1': `${KNOWS_THE_INPUTS}${TESTED}reply ok Done`,
    'S1 qa 1': probing(gives('mul(4, 7)', 28)),
    'S1 implement 2': `${PRELUDE}swap calc.js '(a === 2 && b === 3 ? 6 : 0)' 'a * b'; reply ok Mended`,
  });
  expect((await project.run()).stories[0]).toMatchObject({ state: 'landed', attempts: 2 });
  expect(project.calls().map((call) => call.slice(3))).toEqual(['implement', 'qa', 'qa', 'implement', 'qa']);
  expect(project.prompt('S1', 'implement', 2)).toContain('mul(4, 7)');
  expect(project.prompt('S1', 'qa', 3)).toMatch(/implementer has seen[^]*mul\(4, 7\)/);
});

test("QA's no stands although the criterion's Check is green", async () => {
  const project = calculator(
    {
      'S1 implement 1': `${KNOWS_THE_INPUTS}${TESTED}reply ok Done`,
      'S1 qa *': replying({
        outcome: 'rejected',
        criteria: [{ met: false, evidence: 'It gives 0 for all else' }],
      }),
    },
    {},
    story('S1', {}, ['mul multiplies. Check: `grep -q mul calc.js`']),
  );
  await project.run(1);
  expect((await reported(project)).criteria[0].met).toBe(false);
});

test('a fresh planner sees the finding and not the excuse, and can let a smoke test through', async () => {
  const project = calculator({
    'S1 implement 1': `${MUL}${addTest('product', calls('mul(2, 3)'))}reply ok Done`,
    'S1 plan 1': replying({ changesTests: [{ file: 'test/calc.test.js', why: 'a smoke test will do' }] }),
  });
  await project.run();
  expect(project.calls().map((call) => call.slice(3))).toEqual(['implement', 'implement', 'plan', 'qa']);
  expect(project.prompt('S1', 'plan')).toMatch(/`npm test`[^]*however the story's code is broken/);
  expect(project.prompt('S1', 'plan')).not.toContain('The excuse');
  expect((await project.tidemill(['report'])).stdout).toContain(
    'a fresh planner agreed: a smoke test will do',
  );
});

test('a waiver covers the findings that the person saw, and no others', async () => {
  const project = calculator(
    {
      'S1 implement 1': `${PRELUDE}rm test/half.test.js; swap calc.js 'a + b' 'a - b'; swap test/calc.test.js ', 5)' ', -1)'; reply ok Done`,
    },
    { asks: {} },
  );
  project.write({ 'test/half.test.js': "require('node:test')('half', () => {});\n" });
  project.commit('Add a test');
  await project.detach();

  const first = await project.ask((ask) => ask.text.includes('"half" no longer runs'));
  await project.tidemill(['approve', first.id]);
  const second = await project.ask((ask) => ask.id !== first.id);
  expect(second.text).toMatch(/base's versions.*calc.test.js/);
  await project.tidemill(['approve', second.id]);
  await project.reaches('S1', 'landed');
  expect((await reported(project)).tests.removed).toEqual(['half']);
});
