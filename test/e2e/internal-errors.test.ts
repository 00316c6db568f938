// What goes wrong between the run and its children must show, and must not be passed over.
import { Client, Connection } from '@temporalio/client';
import { STATE_VERSION } from '../../src/scheduler/carried-state.ts';
import { useProjects } from '../support/home.ts';
import { stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

/** A live run whose one story is at work, and a client of its server. */
async function liveRun(move = 'raise working; wait_for go; build') {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [] },
    moves: { 'S1 implement 1': move },
  });
  await project.detach();
  await project.flag('working');
  const { run, services } = await project.status();
  const client = new Client({ connection: await Connection.connect({ address: services.server.address }) });
  connections.push(client.connection);
  return { project, client, epoch: run.epoch, handle: client.workflow.getHandle(run.id) };
}

const connections = [];
afterEach(() => Promise.all(connections.splice(0).map((connection) => connection.close())));

test('a malformed report is noted, and the run goes on', async () => {
  const { project, epoch, handle } = await liveRun();
  const payloads = [undefined, 42, { epoch, from: 'story-S1' }, { epoch, from: 'story-S1', reports: [null] }];
  for (const payload of payloads) await handle.signal('report', payload);
  await expect(handle.executeUpdate('pause')).rejects.toMatchObject({
    cause: { message: expect.stringContaining('People steer a run by signals') },
  });
  project.raise('go');
  const { notices } = await project.ended();
  expect(notices.map(({ kind }) => kind)).toEqual(payloads.map(() => 'ignored'));
  expect(project.landed()).toEqual(['S1']);
});

test('an error while the run applies a report fails its task, and status says so', async () => {
  const { project, epoch, handle } = await liveRun();
  // Well formed on the outside, as a child with a bug would send it.
  await handle.signal('report', { epoch, from: 'story-S1', reports: [{ type: 'stories' }] });
  const warning = await until('a warning', async () => (await project.status()).warnings[0]);
  expect(warning).toContain("The run's workflow fails at the same point again and again");
  project.raise('go');
  await project.run(0, '--restart');
  expect(project.landed()).toEqual(['S1']);
});

test('a run whose task keeps failing is stopped only by `stop --now`, which saves its work', async () => {
  const { project, epoch, handle } = await liveRun('echo half-done > draft.txt; raise working; wait_for go');
  await handle.signal('report', { epoch, from: 'story-S1', reports: [{ type: 'stories' }] });
  await until('a warning', async () => (await project.status()).warnings[0]);
  expect((await project.tidemill(['stop'], 2)).stderr).toContain('`tidemill stop --now` ends it');
  await project.tidemill(['stop', '--now']);
  expect((await project.status()).run.state).toBe('stopped');
  await until('saved work', () => project.hasSaved('half-done'));
});

test('status says to upgrade when the state of the run is newer than this build', async () => {
  const { project, client, handle } = await liveRun();
  const { taskQueue } = await handle.describe();
  await handle.terminate();
  const args = [{ rules: 'none', searchable: false, carried: { version: STATE_VERSION + 1 } }];
  await client.workflow.start('run', { workflowId: handle.workflowId, taskQueue, args });
  const warning = await until('a warning', async () => (await project.status()).warnings[0]);
  expect(warning).toContain('Upgrade Tidemill');
  expect(warning).not.toContain('--restart');
  await handle.terminate();
});

test('a child whose report does not reach the run fails with the reason', async () => {
  const { project, client, epoch, handle } = await liveRun();
  const input = { runId: 'no-such-run', epoch, owner: 'wave-1', wave: '1', purpose: 'backlog' };
  const { taskQueue } = await handle.describe();
  await expect(
    client.workflow.execute('wave', { workflowId: 'orphan', taskQueue, args: [input] }),
  ).rejects.toMatchObject({ cause: { message: expect.stringContaining('A report did not reach the run') } });
  project.raise('go');
  await project.ended();
});
