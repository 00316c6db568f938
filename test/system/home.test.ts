import fs from 'node:fs';
import { projectOf } from '../../src/system/home-layout.ts';
import { taskQueueOf } from '../../src/system/home.ts';
import { removeHomes, TestHome } from '../temporal/support.ts';

afterEach(removeHomes);

test('the home is private, also one that the user made', async () => {
  const home = new TestHome();
  fs.mkdirSync(home.path, { mode: 0o755 });
  expect(await home.call(['openHome'], { TIDEMILL_HOME: 'home' })).toBe(home.path);
  expect(fs.statSync(home.path).mode & 0o777).toBe(0o700);
});

test("by default it is in the platform's state folder", async () => {
  const home = new TestHome();
  const state = process.platform === 'darwin' ? 'Library/Application Support' : '.local/state';
  expect(await home.call(['openHome'], { TIDEMILL_HOME: '', HOME: home.root })).toBe(
    `${home.root}/${state}/tidemill`,
  );
});

test.each([
  ['home/home.json', '{"format":2}', /newer Tidemill[^]*Upgrade/],
  ['home/home.json', '{"form', /damaged/],
  ['home', '', /cannot be used[^]*TIDEMILL_HOME/],
])('a file %s that holds %j is refused', async (file, content, refusal) => {
  const home = new TestHome();
  if (file !== 'home') fs.mkdirSync(home.path);
  fs.writeFileSync(`${home.root}/${file}`, content);
  expect((await home.call(['openHome'])).refusal).toMatch(refusal);
});

test('a task queue is stable, and belongs to one home and one project', async () => {
  const [one, other] = [new TestHome().path, new TestHome().path];
  const queue = (home: string, root: string) => taskQueueOf(projectOf(home, root, 'tidemill/main'));
  const [first, again, ...others] = await Promise.all([
    queue(one, '/a'),
    queue(one, '/a'),
    queue(one, '/b'),
    queue(other, '/a'),
  ]);
  expect(again).toBe(first);
  expect(others).not.toContain(first);
});
