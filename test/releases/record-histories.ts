// Runs the scenarios in which stories compete, and saves their runs' histories.
import { Client, Connection } from '@temporalio/client';
import assert from 'node:assert/strict';
import { projectOf } from '../../src/system/home-layout.ts';
import { findDevServer } from '../../src/temporal/dev-server.ts';
import { fetchHistory, savedHistories, saveHistory } from '../support/histories.ts';
import { type Scenario, SCENARIOS } from '../support/history-scenarios.ts';
import { Home } from '../support/home.ts';
import { BRANCH } from '../support/project.ts';

export async function recordHistories(release: string) {
  const saved = savedHistories().map(({ name }) => name.replace(/(-\d+)?\.json\.gz$/, ''));
  const home = new Home();
  try {
    for (const [name, scenario] of Object.entries(SCENARIOS))
      if (!saved.includes(`${release}/run-${name}`)) await record(home, `${release}/run-${name}`, scenario);
  } finally {
    await home.remove();
  }
}

async function record(home: Home, name: string, { act, settings, ...options }: Scenario) {
  const project = home.project({ ...options, settings: { steps: [], asks: {}, ...settings } });
  await project.detach();
  const { ports } = await findDevServer(home.state);
  const connection = await Connection.connect({ address: `127.0.0.1:${ports.grpc}` });
  try {
    const { workflow } = new Client({ connection });
    const { workflowId } = projectOf(home.state, project.root, BRANCH);
    await act?.(project, workflow.getHandle(workflowId));
    const { exitCode } = await workflow.getHandle(workflowId).result();
    assert.equal(exitCode, 0, `Not every story of ${name} landed.`);

    // Each execution names the one that it continues.
    const histories = [];
    let runId: string | undefined;
    do {
      const handle = workflow.getHandle(workflowId, runId);
      histories.unshift(await fetchHistory(handle, { [home.folder]: '/test' }));
      runId = histories[0].events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
    } while (runId);
    for (const [index, history] of histories.entries())
      saveHistory(`${name}${histories.length > 1 ? `-${index + 1}` : ''}`, workflowId, history);
    console.log(`${name}: ${histories.map(({ events }) => events.length).join(' + ')} events`);
  } finally {
    await connection.close();
    await project.leave();
  }
}
