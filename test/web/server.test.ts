// Who the review page's server answers.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { useProjects } from '../support/home.ts';
import { serve } from '../support/page.ts';
import { markProcesses } from '../support/processes.ts';
import { stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

/** `fetch` would not send another Host. */
async function ask(url: string, headers = {}, body?: string) {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) =>
    http
      .request(url, { headers, method: body ? 'POST' : 'GET' }, resolve)
      .on('error', reject)
      .end(body),
  );
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test('data and actions need the secret, the own host and the own origin', async () => {
  const project = newProject({ backlog: stories(1) });
  const { url } = await serve(project);
  const { origin, hostname } = new URL(url);
  expect(hostname).toBe('127.0.0.1');
  const add = JSON.stringify({ verb: 'add', title: 'A zebra', criteria: [], after: [] });
  const backlog = () => fs.readFileSync(path.join(project.root, 'BACKLOG.md'), 'utf8');

  const refused = await Promise.all([
    ask(`${origin}/`),
    ask(`${origin}/overview`),
    ask(`${origin}/${'x'.repeat(32)}/overview`),
    ask(`${url}overview`, { host: 'elsewhere.example' }),
    ask(`${url}overview`, { origin: 'https://elsewhere.example' }),
    ask(`${origin}/action`, { origin }, add),
    ask(`${url}action`, {}, add),
    ask(`${url}action`, { origin: 'null' }, add),
    ask(`${url}action`, { origin: 'http://127.0.0.1:1' }, add),
  ]);
  expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
  expect(backlog()).not.toContain('zebra');

  expect(await ask(url)).toMatchObject({ status: 200, headers: { 'x-frame-options': 'DENY' } });
  expect((await ask(`${url}action`, { origin }, add)).body).toContain('Added S2 to BACKLOG.md');
  expect(backlog()).toContain('A zebra');
});

test('bad requests get a cause, and only artefacts are served as files', async () => {
  const project = newProject({ backlog: stories(1), settings: { steps: [] } });
  const { run } = await project.run();
  const { url } = await serve(project);
  const { origin } = new URL(url);
  const answers = await Promise.all([
    ask(`${url}action`, { origin }, '{'),
    ask(`${url}action`, { origin }, JSON.stringify({ verb: 'accept', stories: [], to: 'checkout' })),
    ask(`${url}action`, { origin }, JSON.stringify({ verb: 'pause' })),
    ask(`${url}story?id=S9`),
    ask(`${url}artefact?id=${run.epoch}/receipt.json`),
    ask(`${url}artefact?id=artefacts/../../../../home.json`),
  ]);
  expect(answers.map(({ status, body }) => `${status} ${JSON.parse(body)[0].cause}`)).toEqual(
    [/not an action/, /not an action/, /No run is live/, /S9/, /no such artefact/, /no such artefact/].map(
      ({ source }) => expect.stringMatching(`^422 .*${source}`),
    ),
  );
});

test('a port that is taken is refused with a remedy', async () => {
  const project = newProject({ backlog: stories(1) });
  const { port } = new URL((await serve(project)).url);
  for (const bad of [port, '70000']) {
    const { stderr } = await project.tidemill(['ui', '--no-open', '--port', bad], 2);
    expect(stderr).toMatch(
      new RegExp(`^The page cannot be served on port ${bad}: .*\n  Give --port another`),
    );
  }
});

test('the browser is given an address that works once, and does not hold the secret', async () => {
  const project = newProject({ backlog: stories(1) });
  const { bin } = markProcesses(project);
  for (const opener of ['xdg-open', 'open'])
    fs.writeFileSync(path.join(bin, opener), `#!/bin/sh\necho "$1" > '${project.notes}/opened'\n`, {
      mode: 0o755,
    });
  void project.start('ui');
  const given = (await until('the browser to be opened', () => project.note('opened'))).trim();
  const { headers } = await ask(given);
  expect(given).not.toContain(headers.location!.slice(1, -1));
  expect((await ask(new URL(headers.location!, given).href)).status).toBe(200);
  expect((await ask(given)).status).toBe(403);
});
