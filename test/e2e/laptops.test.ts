// Sleep, power cuts, and an address that is taken.
import { once } from 'node:events';
import fs from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { isAlive, serverOf, signal, workerOf } from '../support/processes.ts';
import { stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

const oneStory = (settings = {}) =>
  newProject({
    backlog: stories(1),
    settings: { steps: [], ...settings },
    moves: { 'S1 implement 1': 'echo half-done >half.txt; raise working; wait_for go; as_usual' },
  });

test('the machine is kept awake while a run works, and no longer than its worker lives', async () => {
  const project = oneStory();
  const [bin, holders] = ['bin', 'holders'].map((name) => path.join(project.notes, name));
  const inhibitor = `#!/bin/sh\necho $$ >>"${holders}"\nwhile [ "$1" != "\${1#-}" ]; do shift; done\nexec "$@"\n`;
  fs.mkdirSync(bin);
  fs.writeFileSync(holders, '');
  for (const name of ['caffeinate', 'systemd-inhibit'])
    fs.writeFileSync(path.join(bin, name), inhibitor, { mode: 0o755 });
  project.env.PATH = `${bin}${path.delimiter}${project.env.PATH}`;
  const isHeld = () => fs.readFileSync(holders, 'utf8').split('\n').filter(Boolean).map(Number).some(isAlive);

  await project.detach();
  await until('a hold', isHeld);
  signal(await workerOf(project));
  await until('its end with the worker', () => !isHeld());
  await project.detach();
  await until('a new hold', isHeld);
  project.raise('go');
  await project.ended();
  await until('its end with the run', () => !isHeld());
  expect(isAlive(await workerOf(project))).toBe(true);
});

test('status says when the address for metrics is taken', async () => {
  const taken = createServer().listen(0, '127.0.0.1').unref();
  await once(taken, 'listening');
  const metrics = `127.0.0.1:${(taken.address() as AddressInfo).port}`;
  const project = oneStory({ metrics });
  await project.detach();
  await project.flag('working');
  expect((await project.status()).warnings).toEqual([
    expect.stringContaining(`No metrics are served on ${metrics}`),
  ]);
  project.raise('go');
  await project.ended();
  taken.close();
});

test('with its database and its records torn, the next run ends the old agent and goes on from its files', async () => {
  const project = oneStory();
  await project.detach();
  const agent = await project.flag('working');
  const services = [await workerOf(project), await serverOf(project.home)];
  for (const pid of services) signal(pid);
  await until('the services to end', () => !services.some(isAlive));
  const { state } = project.home;
  const files = fs.readdirSync(state, { recursive: true, encoding: 'utf8' });
  for (const file of files.filter((name) =>
    /(temporal\.db(-wal)?|(home|server|ready)\.json|(seat|lock|lease)\/\d+)$/.test(name),
  ))
    fs.truncateSync(path.join(state, file), 9);

  const { stderr } = await project.tidemill(['run']);
  expect(stderr).toContain('temporal.db, is damaged');
  expect(isAlive(agent)).toBe(false);
  expect(project.landedFile('half.txt')).toBe('half-done\n');
  expect(project.calls('implement')).toHaveLength(2);
});
