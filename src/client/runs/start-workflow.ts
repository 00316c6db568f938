import type { ChildProcess } from 'node:child_process';
import path from 'node:path';
import type { Rules } from '../../domain/rules.ts';
import { runHasEnded } from '../../domain/run-view-helpers.ts';
import type { RunView } from '../../domain/run-view.ts';
import { escapeMarkdown, oneLine } from '../../domain/text.ts';
import { TASK_TIMEOUT_MS } from '../../domain/workflow-messages.ts';
import { saveRules } from '../../settings/rules/stored-rules.ts';
import { withLock } from '../../system/file-lock.ts';
import { createAtomically } from '../../system/files.ts';
import { finalViewFile, type Project } from '../../system/home-layout.ts';
import { openHome, taskQueueOf } from '../../system/home.ts';
import { isSearchable } from '../../temporal/connection.ts';
import { ensureWorker, preloadWorker } from '../../temporal/worker-process.ts';
import { claimBranch } from './claim-branch.ts';
import { callTemporal, openConnection, type RunConnection, type Say } from './connection.ts';
import { endUnjoinable, terminate } from './end-run.ts';
import { describeRun, type LiveRun } from './find-run.ts';
import { isForeign } from './has-worker.ts';
import { recordRunServer, refuseIfElsewhere } from './refuse-other-server.ts';

export interface Started {
  link: RunConnection;
  epoch: string;
  /** False if another command's run came first. */
  isNew: boolean;
}

/** The Web UI draws every message, and takes no filter from a workflow or an address. */
const WEB_UI_ADVICE = `\`tidemill ui\` opens the review page, with the asks, the diffs and a timeline of the steps.

**Timeline** has each story's steps as updates. Untick **Update** and **Signal** under **Filter** for the stories alone.`;
const REPLAY_MS = { perStory: 20, most: 120_000 };

/** Starts a run under these rules, with a worker that has the caller's environment and version. */
export async function startWorkflow(project: Project, rules: Rules, say: Say): Promise<Started> {
  await openHome();
  const worker = await preloadWorker(project);
  try {
    const link = await claimBranch(await openConnection(project));
    return await startOrJoin(link, say, (last) => launch(link, rules, last, worker, say));
  } finally {
    worker.stdin?.end();
  }
}

async function startOrJoin(
  link: RunConnection,
  say: Say,
  start: (last: RunView | undefined) => Promise<string>,
): Promise<Started> {
  const { project } = link;
  for (;;) {
    const outcome = await withLock(path.join(project.folder, 'start'), async () => {
      const last = await describeRun(link);
      await refuseIfElsewhere(project, link.server, last?.view.epoch);
      return last?.live ? last : start(last?.view);
    });
    if (typeof outcome === 'string') return { link, epoch: outcome, isNew: true };
    if (await isJoinable(outcome)) return { link, epoch: outcome.view.epoch, isNew: false };
    await endUnjoinable(outcome, say);
  }
}

/** Whether a command can attach to the run, and expect it to go on. */
export async function isJoinable(run: LiveRun): Promise<boolean> {
  return run.view.phase !== 'stopping' && !runHasEnded(run.view) && !(await isForeign(run));
}

/** Gives the new run's epoch. */
async function launch(
  link: RunConnection,
  rules: Rules,
  last: RunView | undefined,
  preloaded: ChildProcess,
  say: Say,
): Promise<string> {
  const { project, server } = link;
  const [id, searchable, taskQueue] = await Promise.all([
    saveRules(project, rules),
    link.client().then(isSearchable),
    taskQueueOf(project),
    last && closeLastRun(link, last),
  ]);
  if (!searchable) say(unsearchable(link));
  await ensureWorker(project, server, { replace: true, preloaded });
  const { firstExecutionRunId: epoch } = await callTemporal(link, ({ workflow }) =>
    workflow.start('run', {
      workflowId: project.workflowId,
      taskQueue,
      workflowTaskTimeout: taskTimeoutFor(rules),
      args: [{ rules: id, searchable }],
      staticSummary: escapeMarkdown(oneLine(`${path.basename(project.root)} → ${project.branch}`, 100)),
      staticDetails: WEB_UI_ADVICE,
      typedSearchAttributes: searchable
        ? [{ key: { name: 'TidemillRepository', type: 'KEYWORD' }, value: project.root }]
        : [],
    }),
  );
  // From here on, a command that finds the server down knows that there is a run to ask it about.
  await recordRunServer(project, epoch, server);
  return epoch;
}

/** A new worker must replay the run within one task, which takes longer the more stories there are. */
function taskTimeoutFor({ backlog }: Rules): number {
  return Math.min(Math.max(TASK_TIMEOUT_MS, REPLAY_MS.perStory * backlog.stories.length), REPLAY_MS.most);
}

/** A run that was cut short leaves workflows behind, and no final view. */
async function closeLastRun(link: RunConnection, last: RunView): Promise<void> {
  await Promise.all(last.children.map((child) => terminate(link, child)));
  await createAtomically(finalViewFile(link.project, last.epoch), JSON.stringify(last));
}

function unsearchable({ server }: RunConnection): string {
  return [
    `Warning: the namespace "${server.namespace}" lacks Tidemill's search attributes. The run works, but the Web UI cannot filter by them. To add them:`,
    `  temporal operator search-attribute create --namespace ${server.namespace} --name TidemillRepository --type Keyword --name TidemillStory --type Keyword --name TidemillState --type Keyword --name TidemillNeedsPerson --type Bool`,
  ].join('\n');
}
