// The issue client against an imitation of GitHub that others wrote.
import { execa } from 'execa';
import { once } from 'node:events';
import path from 'node:path';
import { installPackages } from '../support/npm-packages.ts';
import { useClients } from './contract.ts';

// Later versions of that name are another package, and this one's own CLI needs a newer Node.
const VERSION = '0.12.2';
const PROGRAM = `
  import { createEmulator } from 'emulate';
  const github = { users: [{ login: 'owner' }], repos: [{ owner: 'owner', name: 'shop', auto_init: true }] };
  const hub = await createEmulator({ service: 'github', port: 0, seed: { tokens: { dummy: { login: 'owner' } }, github } });
  console.log(hub.url);
  process.stdin.resume().on('end', () => process.exit());
`;

const connect = useClients();
let emulator: ReturnType<typeof execa>;
let url: string;

beforeAll(async () => {
  const programs = await installPackages(`test-forges/emulate-${VERSION}`, [`emulate@${VERSION}`]);
  emulator = execa(process.execPath, ['--input-type=module', '-e', PROGRAM], {
    cwd: path.join(programs, '../..'),
  });
  url = String(await Promise.race([once(emulator.stdout!, 'data'), emulator])).trim();
});
afterAll(async () => {
  emulator.stdin!.end();
  await emulator;
});

test('lists 120 of 130 issues, and files, comments on and closes one', async () => {
  const { tracker } = connect({
    env: { GITHUB_TOKEN: 'dummy' },
    location: { use: 'github', url, repository: 'owner/shop' },
  });
  const numbers = Array.from({ length: 130 }, (_, index) => index + 1);
  for (const number of numbers) {
    const body = JSON.stringify({ title: `Issue ${number}`, labels: number % 13 ? ['tidemill'] : [] });
    await fetch(`${url}/repos/owner/shop/issues`, {
      method: 'POST',
      headers: { authorization: 'Bearer dummy' },
      body,
    });
  }
  const issues = await tracker.issues();
  expect(issues.map(({ id }) => Number(id))).toEqual(numbers.filter((number) => number % 13));
  expect(issues[0]).toMatchObject({
    title: 'Issue 1',
    body: '',
    author: 'owner',
    blockers: [],
    children: [],
  });
  // It has no event for a label that an issue was filed with.
  expect(issues[0]).not.toHaveProperty('labelled');
  expect(await tracker.ownLogin()).toBe('owner');
  expect([await tracker.canWrite('owner'), await tracker.canWrite('stranger')]).toEqual([true, false]);

  const id = await tracker.create({ title: 'New', body: 'Text', blockers: ['1'] });
  await tracker.comment(id, 'First');
  await tracker.editComment(id, (await tracker.comments(id))[0]!.id, 'Second');
  expect(await tracker.comments(id)).toMatchObject([{ author: 'owner', body: 'Second' }]);
  await tracker.close('1');
  const later = await tracker.issues();
  expect([later[0]!.id, later.at(-1)!.id]).toEqual(['2', id]);
  expect(later.at(-1)).toMatchObject({ labelled: { by: 'owner' } });
});
