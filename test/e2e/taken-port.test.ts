import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { connectionTo } from '../../src/client/runs/connection.ts';
import { describeRun } from '../../src/client/runs/find-run.ts';
import { projectOf } from '../../src/system/home-layout.ts';
import { untilReleased } from '../../src/temporal/ports.ts';
import { findServer } from '../../src/temporal/server.ts';
import { useProjects } from '../support/home.ts';
import { folderOf, isAlive, signal } from '../support/processes.ts';
import { BRANCH, stories } from '../support/project.ts';
import { until } from '../support/until.ts';
import { offUsualPort } from '../support/usual-port.ts';

const newProject = useProjects();

test('a run goes on when another Temporal server takes the port of its own, whoever restarts that', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [] },
    moves: { 'S1 implement 1': 'raise $story; wait_for go; as_usual' },
  });
  await offUsualPort(() => project.detach());
  const agent = await project.flag('S1');
  const first = (await findServer(project.home.state))!;
  const [ip, port] = first.address.split(':');

  signal(first.pid!);
  await untilReleased({ grpc: Number(port), ui: 0 });
  const flags = ['--headless', '--ip', ip, '--port', port];
  const other = execa('temporal', ['server', 'start-dev', ...flags], { env: project.env, reject: false });
  try {
    const log = () => fs.readFileSync(path.join(folderOf(project), 'worker.log'), 'utf8');
    await until('the worker to meet it', () => !isAlive(agent) || log().includes("no longer the home's own"));
    expect(isAlive(agent)).toBe(true);

    const stale = connectionTo(projectOf(project.home.state, project.root, BRANCH), first);
    await until('the worker to leave', async () => (await project.status()).run.state === 'interrupted');
    expect(await describeRun(stale)).toMatchObject({ live: true });
  } finally {
    other.kill('SIGKILL');
  }

  project.raise('go');
  await project.run();
  expect(project.calls()).toEqual(['S1 implement']);
});
