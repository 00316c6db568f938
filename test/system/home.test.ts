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

test('by default it is in the state folder, unless an earlier release made one in Application Support', async () => {
  const home = new TestHome();
  const open = () => home.call(['openHome'], { TIDEMILL_HOME: '', HOME: home.root });
  expect(await open()).toBe(`${home.root}/.local/state/tidemill`);
  const earlier = `${home.root}/Library/Application Support/tidemill`;
  fs.mkdirSync(earlier, { recursive: true });
  expect(await open()).toBe(earlier);
});

test.each(['', '{"form', '\0\0\0'])(
  'commands that find home.json torn to %j agree on a new one',
  async (content) => {
    const home = new TestHome().path;
    fs.mkdirSync(home);
    fs.writeFileSync(`${home}/home.json`, content);
    const project = projectOf(home, '/a', 'tidemill/main');
    const queues = await Promise.all([1, 2, 3].map(() => taskQueueOf(project)));
    expect(new Set([...queues, await taskQueueOf(project)]).size).toBe(1);
  },
);

test.each([
  ['home/home.json', '{"format":2}', /newer Tidemill[^]*Upgrade/],
  ['home/home.json', '{}', /damaged/],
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
