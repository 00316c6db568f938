import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { openCommandTracker } from '../../src/forges/command-tracker.ts';
import { ServiceUnavailable } from '../../src/forges/types.ts';
import { packageFile } from '../../src/system/package-files.ts';
import { folderWith, refusalOf } from '../settings/test-checkout.ts';

const shell = (script: string, limitMs?: number, root = folderWith()) =>
  openCommandTracker({ command: ['sh', '-c', script], label: 'agents' }, root, limitMs);

test("the manual's example is a whole tracker", async () => {
  const [, program] = /```js\n([^]*?)```/.exec(readFileSync(packageFile('docs/trackers.md'), 'utf8'))!;
  const root = folderWith({ tracker: program });
  writeFileSync(path.join(root, 'issues.json'), '[{"id":"T-1","title":"One","body":null}]');
  const tracker = openCommandTracker({ command: ['./tracker'], label: 'tidemill' }, root);
  expect(await tracker.create({ title: 'Two', body: 'Text', blockers: ['T-1'] })).toBe('T-2');
  const [one, two] = await tracker.issues();
  expect([one, two]).toMatchObject([{ body: '', blockers: [] }, { blockers: ['T-1'] }]);
  expect([await tracker.canWrite(one.author), await tracker.canWrite('anyone')]).toEqual([true, false]);
  await tracker.close('T-1');
  await tracker.comment('T-2', 'Hello');
  expect(await tracker.issues()).toMatchObject([{ id: 'T-2', blockers: [] }]);
  expect([await tracker.stateOf('T-1'), await tracker.comments('T-2'), await tracker.ownLogin()]).toEqual([
    'closed',
    [],
    'tidemill',
  ]);
});

test('a request is one line of JSON, and a reply may have numbers for ids and dates for times', async () => {
  const root = folderWith();
  const reply = [
    { id: 7, title: 'x', labelled: { by: 'me', at: '1970-01-01T01:00:01+01:00' }, changedAt: 5 },
  ];
  const tracker = shell(`cat > request; echo '${JSON.stringify(reply)}'`, undefined, root);
  expect(await tracker.issues()).toMatchObject([{ id: '7', labelled: { at: 1000 }, version: '5' }]);
  await tracker.editComment('7', '1', 'New');
  expect(JSON.parse(readFileSync(path.join(root, 'request'), 'utf8'))).toEqual({
    version: 1,
    method: 'editComment',
    label: 'agents',
    id: '7',
    comment: '1',
    body: 'New',
  });
});

test.each([
  ['echo Bad login >&2; exit 1', /exit code 1\. Bad login/],
  ['echo Hello', /not JSON/],
  ['true', /expected array/],
  [`echo '[{"id":"../x","title":"x"}]'`, /letters, digits/],
])('%j is refused', async (script, message) => {
  expect(await refusalOf(shell(script).issues())).toMatch(message);
});

test('a program that is missing is refused', async () => {
  const tracker = openCommandTracker({ command: ['./none'], label: 'x' }, folderWith());
  expect(await refusalOf(tracker.issues())).toContain('cannot be started');
});

test('exit code 75 is an outage, and so is a program whose children outlast the limit', async () => {
  await expect(shell('exit 75').issues()).rejects.toThrow(ServiceUnavailable);
  await expect(shell('sleep 600; true', 200).issues()).rejects.toThrow(/in time/);
});
