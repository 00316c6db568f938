import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { freeTicks, owedTicks } from '../../../src/delivery/pull-requests/ticks.ts';

const IDS = ['A', 'B', 'C', 'D', 'E', 'F'];
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-ticks-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const TICKS = {
  'changes a line': (text, id) => text.replace(`[ ] ${id}`, `[x] ${id}`),
  'adds a line': (text, id) => text.replace(`[ ] ${id}\n`, `[ ] ${id}\n  done ${id}\n`),
};

function conflicts(base: string, ours: string, theirs: string) {
  for (const [name, text] of Object.entries({ base, ours, theirs }))
    fs.writeFileSync(path.join(folder, name), text);
  return spawnSync('git', ['merge-file', '-p', 'ours', 'base', 'theirs'], { cwd: folder }).status !== 0;
}

function free(text: string, tick, wanted: string[], taken: string[]) {
  const backlog = {
    stories: IDS.map((id) => ({ id })),
    tick: async ({ id }) => new Map([['TODO.md', Buffer.from(tick(text, id))]]),
  };
  return freeTicks(backlog, async () => Buffer.from(text), { wanted, taken });
}

test.each(Object.entries(TICKS))(
  'git merges free ticks with the taken ones, where a tick %s',
  async (_, tick) => {
    const gaps = fc.array(fc.nat(2), { minLength: IDS.length, maxLength: IDS.length });
    await fc.assert(
      fc.asyncProperty(gaps, fc.subarray(IDS), async (blanks, taken) => {
        const text = IDS.map((id, index) => `- [ ] ${id}\n${'\n'.repeat(blanks[index])}`).join('');
        const wanted = IDS.filter((id) => !taken.includes(id));
        const ticked = (ids) => ids.reduce(tick, text);
        expect(conflicts(text, ticked(await free(text, tick, wanted, taken)), ticked(taken))).toBe(false);
      }),
      { seed: 19, numRuns: 60 },
    );
  },
);

test('only the neighbours of a taken tick are left out', async () => {
  const text = IDS.map((id) => `- [ ] ${id}\n`).join('');
  expect(await free(text, TICKS['changes a line'], ['A', 'B', 'D', 'E'], ['C'])).toEqual(['A', 'E']);
});

test('a tick is owed from its story’s merge until a pull request that has it is merged', () => {
  const first = { state: 'merged', stories: ['A', 'B'], ticks: ['A'] };
  const next = { stories: ['C'], ticks: ['B', 'C'] };
  expect(owedTicks([first, { ...next, state: 'open' }])).toEqual(['B']);
  expect(owedTicks([first, { ...next, state: 'merged' }])).toEqual([]);
});
