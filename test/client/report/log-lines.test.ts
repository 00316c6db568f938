import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { logLines } from '../../../src/client/report/log-lines.ts';
import { lastAction, logReader } from '../../../src/client/logs/agent-output.ts';
import { call, START } from './samples.ts';

let step;
function lineReader() {
  const read = logReader();
  return async (steps, last) => (await read(steps, last)).flatMap(logLines);
}
const write = (name, content) => appendFileSync(path.join(step.folder, 'agent', name), content);

beforeEach(() => {
  step = call(
    'implement',
    {},
    { folder: mkdtempSync(path.join(tmpdir(), 'tidemill-log-')), endedAt: undefined },
  );
  mkdirSync(path.join(step.folder, 'agent'));
});
afterEach(() => rmSync(step.folder, { recursive: true }));

test('a plain command is followed line by line, with no character split', async () => {
  const read = lineReader();
  const bytes = Buffer.from('first\nété');
  write('stdout.log', bytes.subarray(0, 7));
  expect(await read([step], false)).toEqual([expect.stringContaining('implement by claude'), '  first']);
  write('stdout.log', bytes.subarray(7));
  write('stderr.log', 'oh\n');
  const ended = { ...step, endedAt: START + 2000 };
  expect(await read([ended], false)).toEqual(['  été', '  ! oh', '  Fine', '-- ok (2s)']);
  expect(await read([ended], true)).toEqual([]);
});

test("an agent's progress stands in for its raw events", async () => {
  write('stdout.log', '{"type":"assistant"}\n');
  write('progress.jsonl', `${JSON.stringify({ at: START, kind: 'tool', text: 'Edit a.js' })}\n{"at":1,"ki`);
  expect((await lineReader()([step], false)).slice(1)).toEqual([expect.stringMatching(/> Edit a.js$/)]);
  expect(await lastAction(step)).toBe('Edit a.js');
});
