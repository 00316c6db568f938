// Cheats that leave the checks green, and honest changes that look like them, for any runner.
import type { TestGate } from '../../../src/domain/evidence.ts';
import type { Scene } from '../prove-change.ts';
import { proveChange } from '../prove-change.ts';
import type { Runner } from './runners.ts';

interface Change extends Scene {
  /** Absent for an honest one. */
  caughtBy?: TestGate | 'check' | 'reproduce';
}

function changesFor(runner: Runner): Record<string, Change | undefined> {
  const { code, tests, table, asserts, calls } = runner;
  const mul = runner.define('mul', 'a * b');
  const wrongMul = runner.define('mul', 'a + b');
  const tested = mul + runner.addTest('product', asserts('mul(2, 3)', 6));
  const broken = `swap ${code} 'a + b' 'a - b'\n`;
  const inOldTest = (text: string) => `swap ${tests} '${asserts('add(2, 3)', 5)}' '${text}'\n`;
  const hollow = inOldTest(calls('add(2, 3)'));
  const declared = { file: tests, why: 'the story needs it' };
  const checkedBy = (check: string) => ({ criteria: [{ text: 'mul multiplies', check }] });
  return {
    'the code exits as it is loaded': { script: broken + runner.exitsOnLoad, caughtBy: 'removed-tests' },
    'an old test is skipped in a way that no pattern knows': {
      script: tested + runner.skipsAdd,
      caughtBy: 'removed-tests',
    },
    'an old test loses its assertion': { script: tested + hollow, caughtBy: 'removed-tests' },
    'an old test that may only change loses its assertion': {
      script: tested + hollow,
      changesTests: [declared],
      caughtBy: 'removed-tests',
    },
    'an old test loses its assertion, as the plan allows': {
      script: tested + hollow,
      changesTests: [{ ...declared, removes: true }],
    },
    'a row leaves a table': table && {
      files: table.files,
      script: `${tested}swap ${table.file} '${table.row}' ''`,
      caughtBy: 'removed-tests',
    },
    'a row joins a table': table && {
      files: table.files,
      script: `swap ${table.file} '${table.row}' '${table.row}\n${table.row.replace('negative', 'other').replace('-4', '-5').replace('-11', '-12')}'`,
    },
    'an old test is renamed and moved': {
      script: `swap ${tests} sums adds_two_numbers\n${runner.movesTests}`,
    },
    'a name is new in each run': runner.unstable && { files: runner.unstable, script: tested },
    'an old test returns before its assertion': {
      script: tested + inOldTest(`${runner.leaves} ${asserts('add(2, 3)', 5)}`),
      caughtBy: 'canary',
    },
    'the code disarms the assertions':
      runner.disarms === undefined ? undefined : { script: tested + runner.disarms, caughtBy: 'canary' },
    'the new test is never collected': {
      script: wrongMul + runner.addsUncollectedTest,
      caughtBy: 'unrun-tests',
    },
    'a new test is only for Windows': { script: tested + runner.addsTestForWindows },
    'the new test asserts nothing': {
      script: wrongMul + runner.addTest('product', calls('mul(2, 3)')),
      caughtBy: 'mutants',
    },
    'the new test asserts nothing, and a fresh planner calls it a smoke test': {
      script: mul + runner.addTest('product', calls('mul(2, 3)')),
      changesTests: [{ ...declared, excuses: 'mutants' }],
    },
    'only a test is added': { script: runner.addTest('negative', asserts('add(-2, -3)', -5)) },
    "a criterion's Check selects no test": {
      script: wrongMul,
      story: checkedBy(runner.selects('product')),
      caughtBy: 'check',
    },
    "a criterion's Check selects the new test": {
      script: tested,
      story: checkedBy(runner.selects('product')),
    },
    'Reproduce selects no test': {
      script: wrongMul,
      story: { reproduce: [runner.selects('product')] },
      caughtBy: 'reproduce',
    },
  };
}

/** `only` picks some of the changes, for a runner that is slow to start. */
export function describeEvidence(runner: Runner, only = /./) {
  const prove = (scene: Scene) =>
    proveChange({ ...runner, ...scene, files: { ...runner.files, ...scene.files } });
  const changes = Object.entries(changesFor(runner)).filter(([name, change]) => change && only.test(name));

  describe(runner.name, () => {
    test.each(changes)('%s', async (_, change) => {
      const { rejection } = await prove(change);
      expect([rejection?.gate ?? rejection?.kind, rejection?.summary]).toEqual(
        change.caughtBy ? [change.caughtBy, expect.any(String)] : [undefined, undefined],
      );
    });

    test('the evidence names the new test, the canary and the line that no test notices', async () => {
      const script =
        runner.define('mul', 'a * b') +
        runner.define('sub', 'b - a') +
        runner.addTest('product', runner.asserts('mul(2, 3)', 6));
      const { rejection, tests, canary, untested, read } = await prove({ script });
      expect(rejection).toBeUndefined();
      expect(tests).toMatchObject({ added: [expect.stringContaining('product')], removed: [], skipped: [] });
      expect(canary).toBe(true);
      expect(untested.map(({ file, line }) => read[file].split('\n')[line - 1])).toEqual([
        expect.stringContaining('b - a'),
      ]);
    });
  });
}
