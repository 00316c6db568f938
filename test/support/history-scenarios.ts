// Runs in which stories compete. A replay compares only the kinds of commands and the ids of children, so each
// scenario is arranged so that another decision would start another child, or do something at another moment.
import type { WorkflowHandle } from '@temporalio/client';
import { BRANCH, type Options, type Project, stories, story } from './project.ts';
import { until } from './until.ts';

export interface Scenario extends Options {
  /** What a person does while the run is live. Every story must land in the end. */
  act?(project: Project, run: WorkflowHandle): Promise<unknown>;
}

const ONE_DOLLAR = `'"usage":{"inputTokens":1000000,"outputTokens":0}'`;

export const SCENARIOS: Record<string, Scenario> = {
  priorities: {
    backlog: story('S1', { Priority: 'low' }) + story('S2') + story('S3', { Priority: 'high' }),
    settings: { concurrency: 1 },
  },

  'longest-chain': {
    backlog: story('S1') + story('S2') + story('S3', { Dependencies: 'S2' }),
    settings: { concurrency: 1 },
  },

  dependencies: {
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }),
  },

  slots: {
    backlog: stories(4),
    settings: { concurrency: 2, steps: ['plan', 'qa'] },
  },

  'declared-paths': {
    backlog:
      story('S1', { Paths: 'src/**' }) + story('S2', { Paths: 'src/S2.txt' }) + story('S3', { Paths: 'lib' }),
    moves: { 'S3 implement *': 'mkdir lib; echo S3 >lib/S3.txt; reply ok Built' },
  },

  'planned-paths': {
    backlog: stories(2),
    settings: { steps: ['plan'] },
    moves: {
      '* plan *': `reply ok Planned '"paths":["src/S1.txt","src/S2.txt"]'`,
      '* implement *': 'wait_for go; as_usual',
    },
    async act(project) {
      await untilStatus(project, ({ stories }) => stories.some(({ waitsFor }) => waitsFor === 'paths'));
      project.raise('go');
    },
  },

  'call-budget': {
    backlog: stories(3),
    settings: { budget: { calls: 2 } },
    act: approveNextAsk,
  },

  'dollar-budget': {
    backlog: stories(3),
    settings: { budget: { usd: 2 }, prices: { command: { input: 1, output: 1 } } },
    moves: { '* implement *': `build; reply ok Built ${ONE_DOLLAR}` },
    act: approveNextAsk,
  },

  'provider-pause': {
    backlog: stories(3),
    settings: { concurrency: 2 },
    moves: {
      'S[12] implement 1': `raise $story; wait_for S1; wait_for S2; reply unavailable Limit "\\"retryAt\\":\\"$(node -p 'new Date(Date.now() + 5000).toISOString()')\\""`,
    },
  },

  'pause-and-resume': {
    backlog: stories(2),
    settings: { concurrency: 1 },
    moves: { 'S1 implement 1': 'raise working; wait_for go; as_usual' },
    async act(project) {
      await project.flag('working');
      await project.tidemill(['pause']);
      project.raise('go');
      await project.reaches('S1', 'merging');
      await project.tidemill(['resume']);
    },
  },

  'wave-checkpoint': {
    backlog: story('S1', { Epic: 'first', Approve: 'wave' }) + story('S2', { Epic: 'second' }),
    act: approveNextAsk,
  },

  'merge-batch': {
    backlog: stories(3),
    // S2 and S3 pass only apart. Who is in a batch shows in the run's commands only when one is sent back.
    settings: { checks: ['! ls src/S2.txt src/S3.txt'] },
    moves: {
      '* implement 2': 'mv src/$story.txt src/adapted.txt',
      'S1 implement 1': 'raise working; wait_for checked-out; as_usual',
      '* implement 1': 'wait_for held; as_usual',
    },
    // S1 cannot land while the branch is checked out, and meanwhile the others gather into one batch.
    async act(project) {
      await project.flag('working');
      project.git('switch', '--quiet', BRANCH);
      project.raise('checked-out');
      await project.ask();
      project.raise('held');
      await untilStatus(project, ({ stories }) => stories.every(({ state }) => state === 'merging'));
      project.git('switch', '--quiet', 'main');
      await approveNextAsk(project);
    },
  },

  'continue-as-new': {
    backlog:
      story('S1', { Paths: 'src/**' }) +
      story('S2', { Paths: 'src/**', Priority: 'low' }) +
      story('S3', { Approve: 'merge' }) +
      story('S4', { Dependencies: 'S3' }),
    settings: { concurrency: 2, budget: { calls: 20 }, limits: { historyEvents: 60 } },
    act: approveNextAsk,
  },

  'many-decisions': {
    backlog: stories(1),
    settings: { limits: { historyEvents: 200 } },
    moves: { 'S1 implement 1': 'raise working; wait_for go; as_usual' },
    // It goes on until the run continues as new with over 320 decisions and with no signal waiting.
    async act(project, run) {
      await project.flag('working');
      const decideTwice = async (count: number) => {
        for (const verb of ['pause', 'resume']) await run.signal(verb, { by: `${verb} ${count}` });
      };
      const untilRecorded = (count: number) =>
        until('the decision', async () => {
          const description = await run.describe();
          return JSON.stringify(description.memo).includes(`"resume ${count}"`) && description;
        });
      let count = 0;
      while (count < 160) await decideTwice(++count);
      const { runId } = await untilRecorded(count);
      do await decideTwice(++count);
      while ((await untilRecorded(count)).runId === runId);
      await until('its first task', async () => (await run.describe()).historyLength > 3);
      project.raise('go');
    },
  },
};

async function approveNextAsk(project: Project) {
  await project.tidemill(['approve', (await project.ask()).id]);
}

function untilStatus(project: Project, holds: (status) => boolean) {
  return until('the status', async () => holds(await project.status()));
}
