import fc from 'fast-check';
import stringWidth from 'string-width';
import { askLines } from '../../../src/cli/views/asks.ts';
import { changeLines } from '../../../src/cli/views/changes.ts';
import { unappliedFlags } from '../../../src/client/report/unapplied-flags.ts';
import { liveFrame } from '../../../src/cli/views/live.ts';
import { statusText, summaryText } from '../../../src/cli/views/status.ts';
import { ask, HOSTILE, proof, START, status, story } from '../../client/report/samples.ts';

const SCREEN = { width: 100, height: 12, coloured: false, footer: 'keys' };
const many = (length) => Array.from({ length }, (_, i) => story(`S${i + 1}`));

describe('the live table', () => {
  test('has asks on top, and keeps the stories at work when not all fit', () => {
    const stories = [...many(50), story('S51', { state: 'implementing', startedAt: START, attempts: 2 })];
    const run = status({ stories, asks: [ask('a-1', { story: 'S1' })] });
    const frame = liveFrame(run, new Map([['S51', 'Edit src/csv.js']]), SCREEN, START + 65_000);
    expect(frame).toMatch(/^Ask a-1 \(question\) from S1: Comma/);
    expect(frame).toMatch(/S51 +A title +implementing \(2\) +1m 05s +Edit src\/csv.js/);
    expect(frame).toContain('and 47 more');
  });

  test('fits any window, and holds no escape codes without colour', () => {
    const sizes = [fc.integer({ min: 5, max: 150 }), fc.integer({ min: 3, max: 50 }), fc.nat(60), fc.nat(6)];
    const property = fc.property(...sizes, (width, height, stories, asks) => {
      const open = Array.from({ length: asks }, (_, i) => ask(`a-${i}`, { text: HOSTILE }));
      const run = status({ stories: many(stories), asks: open }, { title: `日本語の題名 ${HOSTILE}` });
      const lines = liveFrame(run, new Map(), { ...SCREEN, width, height }, START).split('\n');
      expect(lines.length).toBeLessThan(height);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThan(width);
      expect(lines.join()).not.toContain('\u001b');
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

test('status says what a provider pause waits for, and until when', () => {
  const pauses = [{ provider: 'anthropic', kind: 'quota', message: 'Limit reached', until: START }];
  expect(statusText(status({ pauses }), [], START)).toMatch(/anthropic wait until \d{4}-.*Limit reached/);
});

test('status gives the remedy for an interrupted run', () => {
  const text = statusText(status({ stories: many(1) }, { state: 'interrupted' }), [], START);
  expect(text).toMatch(/^Run on tidemill\/main: interrupted[^]*No worker[^]*tidemill run /);
});

test('the summary gives every unlanded story a reason, and names what to look at and what to type', () => {
  const stories = [
    story('S1', { state: 'landed' }),
    story('S2', { state: 'parked', reason: 'npm test failed' }),
    story('S3'),
  ];
  const end = { phase: 'finished', exitCode: 1, endedAt: START, tips: { '.': 'tip' } };
  const run = status({ ...end, stories }, { settings: { steps: [] } });
  const text = summaryText(run, [proof('flaky', { flags: ['changed a test'] })], [], START);
  expect(text).toMatch(
    /1 of 3 stories landed[^]*S2 parked.*\n.*npm test failed\n.*S3 waiting.*\n.*before its turn/,
  );
  expect(text).toMatch(/Flaky check.*npm test\nS1: changed a test[^]*QA was switched off/);
  expect(text).toMatch(/tidemill retry S2[^]*tidemill accept/);
});

test('an ask shows both ends of its evidence, and only the commands that it takes', () => {
  const text = Array.from({ length: 100 }, (_, i) => `line ${i + 1}`).join('\n');
  const gate = ask('a-1', { choices: { approve: 'land it', reject: 'send it back' } });
  const shown = askLines(gate, { file: '/run/diff.txt', text }).join('\n');
  expect(shown).toMatch(
    /diff.txt\n.*line 1\n[^]*86 more lines[^]*line 100\n +tidemill approve a-1 +# land it/,
  );
  expect(shown).not.toContain('tidemill answer');
});

test('plain lines say each change once', () => {
  const before = status({ stories: [story('S1', { state: 'merging' }), story('S2'), story('S3')] });
  const stories = [
    story('S1', { state: 'landed', commit: 'abc' }),
    story('S2', { state: 'planning' }),
    story('S3'),
  ];
  const after = status({
    stories,
    notices: [{ at: START, kind: 'ignored', text: 'Ignored skip: no story' }],
  });
  expect(changeLines(before.view, after.view)).toEqual([
    'S1 landed as abc',
    'S2 planning',
    'Ignored skip: no story',
  ]);
  expect(changeLines(after.view, after.view)).toEqual([]);
});

test('a wave with a parked story is not said to have passed', () => {
  const at = (state, fix) =>
    status({ waves: [{ name: '1', state }], stories: [story('FIX', { wave: '1', state: fix })] }).view;
  expect(changeLines(at('open', 'landed'), at('passed', 'landed'))).toEqual(['Wave 1 passed']);
  expect(changeLines(at('open', 'parked'), at('passed', 'parked'))).toEqual(['Wave 1 ended without FIX']);
});

test('only flags that differ from the live run are said not to apply', () => {
  const task = (stories) => ({ kind: 'backlog', selection: { stories, waves: [] }, fixBaseline: false });
  const rules = { task: task(['S1']), backlog: { path: 'BACKLOG.md' }, settings: { concurrency: 4 } };
  const unapplied = (options) =>
    unappliedFlags({ dir: '/repo/src', task: task([]), ...options }, rules, '/repo');
  expect(unapplied({})).toEqual([]);
  expect(unapplied({ file: '../BACKLOG.md', concurrency: 4, task: task(['S1']) })).toEqual([]);
  expect(unapplied({ file: 'TODO.md', concurrency: 2, task: task(['S2']) })).toEqual([
    'TODO.md',
    '--concurrency',
    '--story',
  ]);
});
