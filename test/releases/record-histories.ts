// Records the scenarios with a built Tidemill's own CLI and worker, into test/histories/RELEASE:
//   node scripts/run-typescript.js test/support/record-histories.ts BUILT_FOLDER RELEASE [SCENARIO...]
import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { projectOf } from '../../src/system/home-layout.ts';
import { findDevServer } from '../../src/temporal/dev-server.ts';
import { fetchHistory, saveHistory } from './histories.ts';
import { type Scenario, SCENARIOS } from './history-scenarios.ts';
import { Home } from './home.ts';
import { BRANCH, Project } from './project.ts';

const [folder, release, ...chosen] = process.argv.slice(2);
assert(folder && release, 'Give the folder of a built Tidemill, and the name of its release.');
const built = fs.realpathSync(folder);

class ReleasedProject extends Project {
  override start(...args: string[]) {
    const options = { cwd: this.root, env: this.env, extendEnv: false, reject: false, all: true } as const;
    const cli = path.join(built, 'dist', 'tidemill.js');
    return execa(process.execPath, [cli, ...args], { ...options, stdin: 'ignore' });
  }
}

const home = new Home();
try {
  for (const name of chosen.length > 0 ? chosen : Object.keys(SCENARIOS)) {
    assert(name in SCENARIOS, `There is no scenario ${name}.`);
    await record(name, SCENARIOS[name]);
  }
} finally {
  await home.remove();
}

async function record(name: string, { act, settings, ...options }: Scenario) {
  const project = new ReleasedProject(home, { ...options, settings: { steps: [], asks: {}, ...settings } });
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
      histories.unshift(await fetchHistory(handle, { [home.folder]: '/test', [built]: '/tidemill' }));
      runId = histories[0].events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
    } while (runId);
    for (const [index, history] of histories.entries())
      saveHistory(
        `${release}/run-${name}${histories.length > 1 ? `-${index + 1}` : ''}`,
        workflowId,
        history,
      );
    console.log(`${name}: ${histories.map(({ events }) => events.length).join(' + ')} events`);
  } finally {
    await connection.close();
    await project.leave();
  }
}
