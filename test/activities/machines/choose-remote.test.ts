import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chooseRemote } from '../../../src/activities/machines/choose-remote.ts';

const CLUSTER = { pid: null, address: '127.0.0.1:7233', namespace: 'default', ui: null };
const OWN_SERVER = { ...CLUSTER, pid: 1 };
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-test-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function clone(remotes: string[], settings?: object) {
  const root = fs.mkdtempSync(path.join(folder, 'clone-'));
  execFileSync('git', ['init', '--quiet', root]);
  for (const name of remotes) execFileSync('git', ['remote', 'add', name, folder], { cwd: root });
  const text = JSON.stringify({ agent: 'claude', checks: ['true'], ...settings });
  if (settings) fs.writeFileSync(path.join(root, 'tidemill.yaml'), text);
  return root;
}

test.each([
  ['the remote that the settings name', ['origin', 'team'], { remote: 'team' }, 'team'],
  ['a path', ['origin'], { remote: '../team.git' }, '../team.git'],
  ['origin, if the name is not one of this clone', ['fork', 'origin'], { remote: 'team' }, 'origin'],
  ['the only remote of a clone without settings', ['upstream'], undefined, 'upstream'],
])('a worker joins through %s', async (_, remotes, settings, remote) => {
  expect(await chooseRemote(clone(remotes, settings), CLUSTER)).toEqual({ remote, remarks: [] });
});

test('a worker says why it will join no run', async () => {
  expect(await chooseRemote(clone(['origin'], {}), CLUSTER)).toEqual({
    remarks: [expect.stringContaining('sets no `remote`')],
  });
  const { remarks } = await chooseRemote(clone(['origin'], { remote: 'origin' }), OWN_SERVER);
  expect(remarks).toEqual([expect.stringContaining('set TEMPORAL_ADDRESS')]);
  await expect(chooseRemote(clone([], { remote: 'team' }), CLUSTER)).rejects.toThrow('git remote add team');
});
