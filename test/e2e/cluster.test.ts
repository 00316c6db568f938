import { Client, Connection } from '@temporalio/client';
import fs from 'node:fs';
import path from 'node:path';
import { ANY_PORTS, freePorts } from '../../src/temporal/ports.ts';
import { NAMESPACE, useCluster } from '../support/cluster.ts';
import { serverOf } from '../support/processes.ts';
import { type Project, stories, story } from '../support/project.ts';
import { until } from '../support/until.ts';

const cluster = useCluster();

/** `run` would start another, if this one were over already. */
function finished(project: Project) {
  return until('the run to finish', async () => {
    const status = await project.status();
    return status.run.state === 'finished' ? status : undefined;
  });
}

test('a profile selects the cluster, missing search attributes only warn, and the worker serves metrics', async () => {
  const home = cluster.newHome();
  const profiles = path.join(home.folder, 'temporal.toml');
  fs.writeFileSync(profiles, `[profile.work]\naddress = "${cluster.address}"\nnamespace = "${NAMESPACE}"\n`);
  const metrics = `127.0.0.1:${(await freePorts(ANY_PORTS)).grpc}`;
  const project = home.project({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }),
    env: { TEMPORAL_CONFIG_FILE: profiles, TEMPORAL_PROFILE: 'work' },
    settings: { metrics, steps: [], concurrency: 3 },
    moves: {
      'S1 implement 1': String.raw`build; reply ok Built "\"usage\":{\"costUsd\":0.25}"`,
      'S2 implement 1': 'raise working; wait_for scraped; build',
    },
  });
  async function scrape() {
    const lines = (await (await fetch(`http://${metrics}/metrics`)).text()).matchAll(/^(\w+)\{.*\} (\S+)$/gm);
    return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
  }

  const { stderr } = await project.tidemill(['run', '--detach']);
  expect(stderr).toMatch(/Warning: the namespace "team" lacks Tidemill's search attributes/);
  await project.flag('working');
  delete project.env.TEMPORAL_PROFILE;
  expect((await project.tidemill(['run'], 2)).stderr).toContain(`has not ended. It is on ${cluster.address}`);
  project.env.TEMPORAL_PROFILE = 'work';
  expect(await scrape()).toMatchObject({
    temporal_worker_task_slots_available: expect.any(Number),
    tidemill_slots: 3,
    tidemill_slots_busy: 1,
    tidemill_merges_waiting: 0,
    tidemill_stories_landed: 1,
    tidemill_cost_usd: 0.25,
  });
  project.raise('scraped');

  const { run, services } = await finished(project);
  expect(project.landed()).toEqual(['S1', 'S2']);
  expect(await scrape()).toMatchObject({ tidemill_slots_busy: 0, tidemill_stories_landed: 2 });
  expect(services.server).toMatchObject({ pid: null, address: cluster.address });
  expect(await serverOf(home)).toBeUndefined();
  expect((await cluster.temporal('workflow', 'describe', '--workflow-id', run.id)).stdout).toMatch(
    /completed/i,
  );
});

test('a run that continues as new again and again, with live stories and open asks, loses no signal', async () => {
  const project = cluster.newHome().project({
    backlog: stories(3),
    env: cluster.variables(),
    settings: { steps: [], asks: {}, limits: { historyEvents: 1 } },
    moves: {
      'S[12] implement 1': 'reply question "Which colour for $story?"',
      'S3 implement 1': 'raise working; wait_for flooded; reply question "And for S3?"',
    },
  });
  await project.detach();
  await project.flag('working');
  const { run, asks } = await until('two asks', async () => {
    const status = await project.status();
    return status.asks.length === 2 ? status : undefined;
  });

  const connection = await Connection.connect({ address: cluster.address });
  const handle = new Client({ connection, namespace: NAMESPACE }).workflow.getHandle(run.id);
  const words = Array.from({ length: 15 }, (_, index) => `Word number ${index}.`);
  const executions = new Set<string>();
  try {
    // They go on arriving while the run hands over to its next execution.
    for (const text of words) {
      await Promise.all(['S1', 'S2'].map((id) => handle.signal('guide', { story: id, text })));
      executions.add((await handle.describe()).runId);
    }
    await until('a further execution', async () => executions.add((await handle.describe()).runId).size > 1);
  } finally {
    await connection.close();
  }
  expect((await project.status()).asks).toEqual(asks);

  project.raise('flooded');
  const third = await project.ask((ask) => ask.story === 'S3');
  for (const ask of [...asks, third]) await project.tidemill(['answer', ask.id, `Teal for ${ask.story}`]);
  expect((await finished(project)).usage.calls).toBe(6);
  expect(project.landed().sort()).toEqual(['S1', 'S2', 'S3']);
  for (const id of ['S1', 'S2', 'S3']) expect(project.prompt(id, 'implement', 2)).toContain(`Teal for ${id}`);
  for (const id of ['S1', 'S2'])
    expect(project.prompt(id, 'implement', 2)!.match(/Word number \d+\./g)).toEqual(words);
});
