import fs from 'node:fs';
import { endJobs } from '../../../src/jobs/index.ts';
import { hasChildren } from '../../../src/jobs/job-files.ts';
import { until } from '../../support/until.ts';
import { inRoot, logOf, run } from '../test-jobs.ts';
import { confined, denials, outputOf, put, serve, useSandbox } from './confined.ts';

useSandbox();

// From the ranges for documentation. Only the test's own proxy is ever asked for them.
const [LISTED, OTHER] = ['198.51.100.7', '198.51.100.8'];

const get = (...urls: string[]) => urls.map((url) => `curl -sf ${url}`).join('; ') + '; true';
const byProxy = (url: string) => [`--noproxy '' ${url}`, `--noproxy '' --proxytunnel ${url}`];
const serverOn = (port: number | string, answer: string) =>
  `node -e 'http.createServer((_, r) => r.end("${answer}")).listen(${port}, () => fs.writeFileSync("up", ""))' >/dev/null 2>&1 &
   until [ -e up ]; do sleep 0.02; done; rm up`;

test('a listed port of this machine is on the loopback and behind the proxy, and no other is', async () => {
  const [listed, unlisted] = [await serve('listed '), await serve('unlisted')];
  const urls = [listed, unlisted].flatMap(({ url, port }) => [
    url,
    `http://localhost:${port}`,
    ...byProxy(url),
  ]);
  expect(await outputOf(get(...urls), { sandbox: { network: [listed.address] } })).toBe(
    'listed listed listed listed',
  );
  expect(unlisted.heard).toEqual([]);
});

test.each([[['open']], [['open', 'SERVER']]])(
  "with %j, the run's server is out of reach",
  async (network) => {
    const server = await serve('server');
    const spellings = ['127.0.0.1', 'localhost', 'localhost.', '0.0.0.0', '2130706433', '[::ffff:127.0.0.1]'];
    const urls = [server.url, ...spellings.flatMap((host) => byProxy(`-g http://${host}:${server.port}`))];
    const sandbox = { network: network.map((entry) => entry.replace('SERVER', server.address)) };
    expect(
      await outputOf(get(...urls), {
        sandbox,
        access: { server: [{ host: '127.0.0.1', port: server.port }] },
      }),
    ).toBe('');
    expect(server.heard).toEqual([]);
    expect(denials()).toContain(
      `The sandbox refused to connect to ${server.address}, which is the run's server. No setting allows that.`,
    );
  },
);

test("other hosts are reached through the user's own proxy, whose login the job does not see", async () => {
  const proxy = await serve('proxied ');
  const url = proxy.url.replace('//', '//me:pass%40word@');
  const options = { env: { http_proxy: url, HTTPS_PROXY: url }, sandbox: { network: [LISTED] } };
  const script = `env | grep word; ${get(...byProxy(`http://${LISTED}/path`), ...byProxy(`http://${OTHER}/`), proxy.url)}`;
  expect(await outputOf(script, options)).toBe('proxied proxied');
  const login = `Basic ${btoa('me:pass@word')}`;
  expect(proxy.heard).toEqual([
    `GET http://${LISTED}/path ${login}`,
    `CONNECT ${LISTED}:80 ${login}`,
    'GET /path',
  ]);
  expect(await outputOf(get(`http://${OTHER}/`), { ...options, sandbox: { network: ['open'] } })).toBe(
    'proxied',
  );
});

test("a proxy in a package manager's settings serves too", async () => {
  const proxy = await serve('proxied');
  put({ 'user/.npmrc': `proxy=${proxy.url}\nregistry=http://${LISTED}/\n` });
  const script = `curl -sf --proxy "$(sed -n 's/^proxy=//p' ~/.npmrc)" http://${LISTED}/; ${get(proxy.url)}`;
  expect(await outputOf(script, { access: { registries: true } })).toBe('proxied');
  expect(proxy.heard).toEqual([`GET http://${LISTED}/`]);
});

test('a refusal tells the job the line to add, and is on record', async () => {
  const database = await serve('database');
  const line = (what: string) =>
    `The sandbox refused to connect to ${what}. To allow it, add under sandbox in tidemill.yaml: network: ["${what}"]`;
  const output = await outputOf(
    `curl -s http://api.example.com/; curl -sS ${database.url}; curl -sS http://127.0.0.1:1; true`,
  );
  expect(output).toContain(line('api.example.com'));
  expect(denials()).toEqual([line('api.example.com'), line(database.address)]);
});

test('only a job that declares it reaches the registries, and none sees their tokens', async () => {
  const [npm, pip] = [await serve('npm '), await serve('pip ')];
  put({
    'user/.npmrc': `registry=${npm.url}/\n//${npm.address}/:_authToken=secret\n`,
    'checkout/uv.toml': `index-url = "${pip.url}/simple"\n`,
  });
  const script = `${get(npm.url, pip.url)}; cat ~/.npmrc`;
  expect(await outputOf(script, { access: { registries: true } })).toBe(`npm pip registry=${npm.url}/`);
  expect(await outputOf(script)).toBe(`registry=${npm.url}/`);
  expect(await outputOf('cat ~/.npmrc', { sandbox: { read: [inRoot('user/.npmrc')] } })).toContain('secret');
});

test("what set-up leaves running answers its own worktree, keeps the listed ports and loses the registry's", async () => {
  const [outside, listed, registry] = [
    await serve('outside'),
    await serve('listed'),
    await serve('registry'),
  ];
  put({ 'user/.npmrc': `registry=${registry.url}/` });
  const sandbox = { network: [listed.address] };
  const setUp = (worktree: string) =>
    confined(`${serverOn(outside.port, worktree)}; ${serverOn(80, ' low ')}`, {
      worktree,
      sandbox,
      keepsChildren: true,
      access: { registries: true },
    });
  const [one, two] = [setUp('one'), setUp('two')];
  await Promise.all([run(one), run(two)]);

  const script = get(outside.url, 'http://127.0.0.1', listed.url, registry.url);
  expect(await outputOf(script, { sandbox })).toBe('one low listed');
  expect(await outputOf(script, { sandbox, worktree: 'two' })).toBe('two low listed');
  await endJobs(one.folder);
  expect(await outputOf(script, { sandbox })).toBe('listed');
});

test('set-up that leaves nothing running is not taken to serve', async () => {
  const job = confined('true', { keepsChildren: true });
  await run(job);
  expect(await hasChildren(job.folder)).toBe(false);
});

test("a server on the worktree's ports is reached if a command outside may have started it, however late", async () => {
  const [early, late, own] = [await serve('early '), await serve(''), await serve('')];
  await Promise.all([late.close(), own.close()]);
  const access = { ports: [early.port, late.port, own.port] };
  expect(await outputOf(get(early.url), { access })).toBe('');

  const script = `${serverOn(own.port, 'own ')}; ${get(early.url, own.url)}; touch waiting; until curl -sf ${late.url}; do sleep 0.05; done`;
  const job = confined(script, {
    access,
    settings: { setup: [{ run: 'docker compose up', sandbox: false }] },
  });
  const running = run(job);
  await until(() => fs.existsSync(`${job.cwd}/waiting`));
  await serve('late', late.port);
  await running;
  expect(await logOf(job)).toBe('early own late');
});
