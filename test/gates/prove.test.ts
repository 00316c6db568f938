import { newStory } from '../../src/domain/story.ts';
import { checksFor } from '../../src/gates/index.ts';
import { BREAK, sample, TEST_TWICE, TWICE } from './cases/javascript.ts';
import { proveChange } from './prove-change.ts';

test('a story that touches no test is run only as the merge will ask, besides its proof', async () => {
  const story = {
    criteria: [
      { text: 'twice', check: 'grep -q twice calc.js' },
      { text: 'same', check: sample.checks[0] },
    ],
  };
  const script = `${TWICE}; swap package.json '"test"' '"start": "node calc.js", "test"'`;
  const { runs, checks, settings } = await proveChange({
    ...sample,
    script,
    story,
    settings: { proof: { time: 0 } },
    request: { wantsNotes: true },
  });
  expect(runs).toEqual(['checks', 'base-results']);
  const merge = checksFor(settings, ['calc.js'], [newStory({ id: 'S1', title: '', hash: '', ...story })]);
  expect(checks.map(({ command }) => command)).toEqual(merge.map(({ run }) => run));
  expect(merge).toHaveLength(2);
});

test("with no change waived, a criterion's check still decides", async () => {
  const scene = { script: ':', story: { criteria: [{ text: 'exists', check: 'test -e wanted' }] } };
  expect((await proveChange(scene)).rejection?.kind).toBe('no-change');
  expect((await proveChange({ ...scene, request: { waived: ['no-change'] } })).rejection).toMatchObject({
    kind: 'check',
    summary: expect.stringContaining('criterion 1'),
  });
});

test('a weakened test comes back with its diff, and passes flagged once it is declared', async () => {
  const scene = { ...sample, script: `${BREAK}; swap test/sum.test.js ', 7)' ', -1)'` };
  expect((await proveChange(scene)).rejection?.detail).toContain('+  assert.equal(calc.sum(3, 4), -1);');

  const changesTests = [{ file: 'test/sum.test.js', why: 'sum now subtracts' }];
  const { rejection, flags, notes } = await proveChange({
    ...scene,
    changesTests,
    request: { wantsNotes: true },
  });
  expect(rejection).toBeUndefined();
  expect(flags).toEqual([expect.stringContaining('sum now subtracts')]);
  expect(notes).toEqual([expect.stringContaining('test/sum.test.js')]);
});

test('QA hears of stubs, dependencies, and new tests only if they pass on the base', async () => {
  const request = { wantsNotes: true };
  const idle = `echo '// TODO' >> calc.js; touch requirements.txt; echo "test('idle', () => {});" >> test/sum.test.js`;
  expect((await proveChange({ ...sample, script: idle, request })).notes).toEqual([
    expect.stringMatching(/assert nothing.*"idle"/),
    expect.stringMatching(/without the change.*"idle"/),
    expect.stringContaining('calc.js:3'),
    expect.stringContaining('requirements.txt'),
  ]);
  expect((await proveChange({ ...sample, script: `${TWICE}; ${TEST_TWICE}`, request })).notes).toEqual([]);
});

test("QA is warned of a check that passes only with the story's new tests", async () => {
  const floor =
    '! grep -q twice calc.js || grep -rq twice test || { echo Coverage is below the threshold; exit 1; }';
  const { rejection, notes } = await proveChange({
    ...sample,
    script: `${TWICE}; ${TEST_TWICE}`,
    checks: [floor, ...sample.checks],
  });
  expect(rejection).toBeUndefined();
  expect(notes).toEqual([
    `\`${floor}\` passes only with the tests that the story adds. Make sure that they do nothing but test.`,
  ]);
});

test("a failed set-up is the story's fault only if it works without the change", async () => {
  const scene = { checks: ['true'], script: 'touch broken' };
  const own = await proveChange({ ...scene, settings: { setup: [{ run: 'test ! -e broken' }] } });
  expect(own.rejection?.kind).toBe('setup');
  await expect(proveChange({ ...scene, settings: { setup: [{ run: 'exit 1' }] } })).rejects.toMatchObject({
    details: { outage: { kind: 'base-fails', checks: [] } },
  });
});

test('a set-up that fails only once is the fault of nobody', async () => {
  const settings = { setup: [{ run: '! mkdir ../../failed-once' }] };
  expect((await proveChange({ checks: ['true'], settings, script: 'touch a.js' })).rejection).toBeUndefined();
});

test("a check that cannot start is the story's fault only if it starts without the change", async () => {
  const scene = {
    baseIsProven: true,
    files: { 'tool.sh': 'true\n' },
    checks: ['test -e tool.sh || exit 127'],
  };
  expect((await proveChange({ ...scene, script: 'rm tool.sh' })).rejection?.summary).toMatch(
    /could not start/,
  );
  await expect(proveChange({ ...scene, checks: ['no-such-program'], script: 'touch a.js' })).rejects.toThrow(
    /cannot start on \w+, which has passed before/,
  );
});

test("a red check is the machine's fault only if the base is red in the same way", async () => {
  const check =
    'test -e own && echo "expected three rows" && exit 1; ls; echo "connect ECONNREFUSED port $$"; exit 1';
  const scene = { baseIsProven: true, checks: ['true', check] };
  await expect(proveChange({ ...scene, script: 'touch new.js' })).rejects.toMatchObject({
    details: { outage: { kind: 'base-fails', checks: scene.checks } },
  });
  expect((await proveChange({ ...scene, script: 'touch own' })).rejection?.kind).toBe('check');
});

test("an outage is recognised although the story's own tests fill the excerpt", async () => {
  const check = 'cat *.test | sed "s/^/Error: ECONNREFUSED in /"; exit 1';
  const files = { 'm.test': 'creates a user\nhashes the password\nlists active members\n' };
  const script = 'seq 900 > a.test; seq 900 > z.test';
  await expect(proveChange({ baseIsProven: true, checks: [check], files, script })).rejects.toMatchObject({
    details: { outage: { kind: 'base-fails' } },
  });
});

test("a set-up that fails only with the base's tests is a matter for a person", async () => {
  const settings = { setup: [{ run: 'test -e conftest.py || test ! -e a.py', inputs: ['*.py'] }] };
  const { rejection } = await proveChange({ checks: ['true'], settings, script: 'touch conftest.py a.py' });
  expect(rejection?.kind).toBe('tests');
});
