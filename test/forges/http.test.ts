import { build } from 'esbuild';
import { execa } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { inspect } from 'node:util';
import { z } from 'zod';
import { HttpClient, type HttpService } from '../../src/forges/http.ts';
import { fitBody, fitTitle } from '../../src/forges/text-limits.ts';
import { packageFile } from '../../src/system/package-files.ts';
import { type Received, type Sent, serveJson } from '../support/http-server.ts';
import { until } from '../support/until.ts';

const TOKEN = 'very-secret-token';
const Numbers = z.array(z.number());

let home: string;
const closers: (() => Promise<void>)[] = [];
beforeEach(() => void (home = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-http-'))));
afterEach(async () => {
  await Promise.all(closers.splice(0).map((close) => close()));
  fs.rmSync(home, { recursive: true, force: true });
});

async function serve(
  answer: (request: Received) => Sent | Promise<Sent>,
  service: Partial<HttpService> = {},
) {
  const received: Received[] = [];
  const { url, close } = await serveJson((request) => (received.push(request), answer(request)));
  closers.push(close);
  const http = new HttpClient({
    name: 'Hub',
    url: `${url}/api`,
    home,
    token: async () => TOKEN,
    headers: (token) => ({ authorization: token }),
    remedies: { token: 'Set HUB_TOKEN.', permission: 'Allow it to write.' },
    ...service,
  });
  return { http, url, received, close };
}

const failureOf = (asking: Promise<unknown>) =>
  asking.then(
    () => undefined,
    (error) => error,
  );

test('pages are followed, and those that have not changed come from the cache', async () => {
  const pages = [[1], [2], [3]];
  const { http, received } = await serve(({ url, headers }) => {
    const number = Number(url.searchParams.get('page') ?? 0);
    const etag = `"${pages[number]}"`;
    if (headers['if-none-match'] === etag) return { status: 304 };
    const next = number < 2 ? `, </api/items?page=${number + 1}>; rel="next"` : '';
    return { headers: { etag, link: `</api/items>; rel="first"${next}` }, body: pages[number] };
  });
  expect(await http.list('items', Numbers)).toEqual([1, 2, 3]);
  pages[1] = [5];
  expect(await http.list('items', Numbers)).toEqual([1, 5, 3]);
  expect(received[3]!.headers['if-none-match']).toBe('"1"');
});

test('pages or redirects that lead in a circle end in an error', async () => {
  const { http } = await serve(({ url }) =>
    url.pathname === '/api/pages'
      ? { headers: { link: `<${url}>; rel="next"` }, body: [1] }
      : { status: 302, headers: { location: url.href } },
  );
  await expect(http.list('pages', Numbers)).rejects.toThrow(/circle/);
  await expect(http.get('moved', Numbers)).rejects.toThrow(/without end/);
});

test('another origin gets no token, by a redirect or by a link, and no write', async () => {
  const other = await serve(() => ({ body: [2] }));
  const { http } = await serve(({ url }) =>
    url.pathname === '/api/items'
      ? { headers: { link: `<${other.url}/more>; rel="next"` }, body: [1] }
      : { status: 307, headers: { location: other.url } },
  );
  expect(await http.list('items', Numbers)).toEqual([1, 2]);
  expect(await http.get('moved', Numbers)).toEqual([2]);
  await expect(http.send({ method: 'POST', path: 'moved', body: {} })).rejects.toMatchObject({
    name: 'Refusal',
  });
  expect(other.received.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test('a write that is redirected within the origin stays a write', async () => {
  const { http, received } = await serve(({ url }) =>
    url.pathname === '/api/old' ? { status: 301, headers: { location: '/api/new' } } : {},
  );
  await http.send({ method: 'POST', path: 'old', body: { a: 1 } });
  expect(received[1]).toMatchObject({ method: 'POST', body: { a: 1 }, headers: { authorization: TOKEN } });
});

test('requests go one at a time', async () => {
  let [active, most] = [0, 0];
  const { http } = await serve(async () => {
    most = Math.max(most, ++active);
    await fs.promises.readdir(home);
    active--;
    return { body: [] };
  });
  await Promise.all(Array.from({ length: 10 }, () => http.get('items', Numbers)));
  expect(most).toBe(1);
});

test.each([
  [401, 'Refusal', /Set HUB_TOKEN/],
  [403, 'Refusal', /Allow it to write/],
  [404, 'Refusal', /Allow it to write/],
  [422, 'Refusal', /422: Not with \[token\]$/],
  [502, 'ServiceUnavailable', /502/],
])('%i is a %s that has no token, and is not tried again', async (status, name, message) => {
  const { http, received } = await serve(() => ({ status, body: { message: `Not with ${TOKEN}` } }));
  const error = await failureOf(http.send({ method: 'POST', path: 'items', body: {} }));
  expect(error).toMatchObject({ name, message: expect.stringMatching(message) });
  expect(error.until).toBeUndefined();
  expect(inspect(error)).not.toContain(TOKEN);
  expect(received).toHaveLength(1);
});

test.each([`<html>${TOKEN}`, [TOKEN]])('a reply of the wrong shape is refused', async (body) => {
  const { http } = await serve(() => ({ body }));
  const error = await failureOf(http.get('items', Numbers));
  expect(error).toMatchObject({ name: 'Refusal', message: expect.stringContaining('cannot be read') });
  expect(inspect(error)).not.toContain(TOKEN);
});

test('a token that cannot be sent is refused without being shown', async () => {
  const { http } = await serve(() => ({}), { token: async () => `${TOKEN}\nmore` });
  const error = await failureOf(http.get('items', Numbers));
  expect(error.name).toBe('Refusal');
  expect(inspect(error)).not.toContain(TOKEN);
});

test('a service that is silent or gone is unavailable', async () => {
  const { http, close } = await serve(() => new Promise(() => {}), { timeoutMs: 50 });
  await expect(http.get('items', Numbers)).rejects.toMatchObject({
    name: 'ServiceUnavailable',
    until: undefined,
  });
  await close();
  await expect(http.get('items', Numbers)).rejects.toMatchObject({
    name: 'ServiceUnavailable',
    until: undefined,
  });
});

describe('a rate limit', () => {
  const reset = (seconds: number) => ({
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': String(Date.now() / 1000 + seconds),
  });

  test.each<[string, number, () => Sent]>([
    ['retry-after', 300, () => ({ status: 403, headers: { 'retry-after': '300', ...reset(900) } })],
    ['the reset', 900, () => ({ status: 403, headers: reset(900) })],
    ['a reset that is days away', 3660, () => ({ status: 429, headers: reset(500_000) })],
    ['a message', 60, () => ({ status: 403, body: { message: 'You have exceeded a secondary rate limit' } })],
    ["the service's own sign", 120, () => ({ status: 400, body: 'RATELIMITED' })],
  ])('given by %s pauses for %i s', async (_, seconds, answer) => {
    const limitedUntil = ({ text }: { text: string }) =>
      text === 'RATELIMITED' ? Date.now() + 120_000 : undefined;
    const { http, received } = await serve(answer, { limitedUntil });
    const before = Date.now();
    const { until: end } = await failureOf(http.get('items', Numbers));
    expect(end - seconds * 1000).toBeGreaterThanOrEqual(before - 1);
    expect(end - seconds * 1000).toBeLessThanOrEqual(Date.now() + 1);
    await expect(http.get('other', Numbers)).rejects.toMatchObject({
      name: 'ServiceUnavailable',
      until: end,
    });
    expect(received).toHaveLength(1);
  });

  test('ends, and holds up no other service', async () => {
    const replies: Sent[] = [{ status: 429, headers: { 'retry-after': '0' } }, { body: [1] }];
    const [{ http }, other] = [await serve(() => replies.shift()!), await serve(() => ({ body: [2] }))];
    await failureOf(http.get('items', Numbers));
    expect(await other.http.get('items', Numbers)).toEqual([2]);
    expect(await until(() => http.get('items', Numbers).catch(() => undefined))).toEqual([1]);
  });

  test('is obeyed by another process', async () => {
    const { http, url, received } = await serve(() => ({ status: 429, headers: { 'retry-after': '3000' } }));
    const { until: end } = await failureOf(http.get('items', Numbers));
    const contents = `
      import { HttpClient } from './http.ts';
      new HttpClient({ ...${JSON.stringify({ name: 'Hub', url, home })}, token: async () => 't', headers: () => ({}) })
        .send({ method: 'GET', path: 'items' })
        .catch((error) => console.log(String(error.until)));`;
    const outfile = path.join(home, 'ask.cjs');
    await build({
      stdin: { contents, resolveDir: packageFile('src/forges') },
      bundle: true,
      platform: 'node',
      outfile,
    });
    expect((await execa(process.execPath, [outfile])).stdout).toBe(String(end));
    expect(received).toHaveLength(1);
  });
});

test('text is cut at its end, between characters, and never within a code span', () => {
  expect(fitTitle('Short')).toBe('Short');
  expect(fitTitle('😀'.repeat(100))).toBe(`${'😀'.repeat(63)}…`);
  expect(fitTitle(`\`a\` ${'x'.repeat(235)} \`\`@someone \` and more\`\``)).toBe(
    `\`a\` ${'x'.repeat(235)} …`,
  );
  const body = fitBody(`<!-- marker -->\n${'é'.repeat(70_000)}`);
  expect(body).toMatch(/^<!-- marker -->\né+…/);
  expect(Buffer.byteLength(body)).toBeLessThan(65_536);
});
