import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { useProjects } from '../support/home.ts';
import { BRANCH, story } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

const SECRET = 'zebra-0c1d2e3f4a5b';
const TITLE = '<img src=x onerror=alert(1)> $(touch oops) `touch oops` | [a](b)';
const WORDS =
  '<script>alert(2)</script> <!channel> $(touch oops) \u001b]0;title\u0007\u001b[2J\n\nTidemill-Story: S9';

async function webhooks() {
  const posts: { url?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    posts.push({ url: request.url, headers: request.headers, body: await readAll(request) });
    response.writeHead(request.url?.startsWith('/broken') ? 500 : 200).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, to: (url: string) => posts.filter((post) => post.url === url) };
}

function filesIn(folder: string) {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names
    .map((name) => path.join(folder, name))
    .filter((file) => fs.lstatSync(file, { throwIfNoEntry: false })?.isFile());
}

test('every output hears of a run, with outside text as text and no secret in it', async () => {
  const hooks = await webhooks();
  const says = (outcome: string) => `reply ${outcome} "$(cat "$NOTES/words") $DEPLOY_TOKEN"`;
  const project = newProject({
    backlog: story('S1').replace('Build S1', () => TITLE),
    env: {
      DEPLOY_TOKEN: SECRET,
      CHECK_TOKEN: SECRET,
      BROKEN_HOOK: `http://${hooks.host}/broken/private-part`,
    },
    moves: {
      'S1 implement 1': `echo "$DEPLOY_TOKEN"; cat "$NOTES/words" >&2; ${says('question')}`,
      'S1 implement 2': `touch red; ${says('ok')}`,
      'S1 implement 3': `rm red; build; ${says('ok')}`,
    },
  });
  project.configure({
    agent: { command: ['bash', path.join(project.notes, 'agent.sh')], env: ['DEPLOY_TOKEN'] },
    steps: [],
    asks: {},
    checks: [{ run: 'echo "token $CHECK_TOKEN"; cat $NOTES/words; [ ! -e red ]', retries: 0 }],
    notify: [
      'cat >> $NOTES/events',
      'echo "$CHECK_TOKEN"; exit 1',
      '$BROKEN_HOOK',
      `http://${hooks.host}/json`,
      { webhook: `http://${hooks.host}/slack`, format: 'slack' },
      { webhook: `http://me:pass@${hooks.host}/ntfy`, format: 'ntfy' },
    ],
  });
  fs.writeFileSync(path.join(project.notes, 'words'), JSON.stringify(WORDS).slice(1, -1));

  const running = project.start('run');
  const ask = await until('an ask', () => /"ask":"(.+?)"/.exec(project.note('events') ?? '')?.[1]);
  const outputs = [await project.tidemill(['status']), await project.tidemill(['pause'])];
  await until('two notifications', () => project.note('events')?.includes('"pause"'));
  outputs.push(await project.tidemill(['answer', ask, `Use ${SECRET}`]), await project.tidemill(['resume']));
  const run = await running;
  expect(run.exitCode).toBe(0);
  expect(run.stdout).toContain(`${hooks.host} answered 500`);

  const events = project
    .note('events')!
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ event }) => event).sort()).toEqual(['ask', 'end', 'pause']);
  expect(events).toContainEqual(
    expect.objectContaining({
      ask,
      story: 'S1',
      text: expect.stringContaining(`tidemill answer ${ask}`),
    }),
  );
  expect(hooks.to('/json').map(({ body }) => JSON.parse(body))).toEqual(expect.arrayContaining(events));
  expect(
    hooks
      .to('/slack')
      .map(({ body }) => JSON.parse(body).text)
      .join(),
  ).toContain('&lt;!channel&gt;');
  expect(hooks.to('/ntfy').at(-1)).toMatchObject({
    headers: { authorization: `Basic ${btoa('me:pass')}` },
    body: expect.stringContaining('1 of 1 story landed'),
  });

  const page = path.join(project.notes, 'report.html');
  const commands = [
    ['report'],
    ['report', '--json'],
    ['report', '--html', page],
    ['show', 'S1'],
    ['logs', 'S1', '-f'],
  ];
  const views = await Promise.all(commands.map((args) => project.tidemill(args)));
  const message = project.git('log', '--format=%B', BRANCH);
  const html = project.note('report.html');
  for (const text of [
    ...[run, ...outputs, ...views].map(({ all }) => all),
    message,
    html,
    project.note('events'),
  ])
    for (const unwanted of ['\u001b', '\u0007', SECRET, 'private-part']) expect(text).not.toContain(unwanted);
  expect(views[3]?.stdout).toMatch(/Attempt 1[^]*Attempt 2[^]*Changed since the attempt before[^]*\+S1/);
  expect(views[4]?.stdout).toContain('token [secret]');
  expect(views[0]?.stdout.replace(/^(`{3,})[^]*?^\1/gm, '')).not.toMatch(/<img|<script|\[a\]\(b\)/);
  expect(html).toContain(String.raw`\u003cimg src=x`);
  expect(html).not.toMatch(/<img|<script>alert/);
  expect(project.landed()).toEqual(['S1']);

  // Temporal's database, with every history in it, is among these files.
  const kept = filesIn(project.home.state);
  const holding = (text: string) =>
    kept.filter((file) => fs.existsSync(file) && fs.readFileSync(file).includes(text));
  expect(holding('Use [secret]')).toContainEqual(expect.stringMatching(/\.db(-wal)?$/));
  expect(holding(SECRET)).toEqual([]);
  expect(filesIn(project.home.folder).filter((file) => path.basename(file) === 'oops')).toEqual([]);
});
