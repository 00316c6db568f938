import { createActivities } from './activities/index.ts';
import { Reaper } from './activities/reaper.ts';
import { Workspace } from './activities/workspace.ts';
import { packageFile } from './home/package.ts';
import { Guest } from './hosts/guest.ts';
import { withHostActivities } from './hosts/index.ts';
import { offer, patrol } from './hosts/patrol.ts';
import { RunHost } from './hosts/run-host.ts';
import { becomeWorker } from './services/become-worker.ts';
import { connect } from './services/connection.ts';
import { taskQueueOf } from './services/home.ts';
import { largePayloads } from './services/large-payloads.ts';
import { installRuntime } from './services/runtime.ts';
import { serve } from './services/serve.ts';
import { readSettings } from './settings/index.ts';

const seat = await becomeWorker();
const { project, server, foreground } = seat;
const [client, taskQueue, { settings }] = await Promise.all([
  connect(server),
  taskQueueOf(project),
  readSettings(project.root),
]);
await installRuntime(settings?.metrics);

const workspace = new Workspace(project);
const guest = seat.remote === undefined ? undefined : new Guest(project, seat.remote);
const serving = serve(seat, client, {
  taskQueue,
  workflowBundle: { codePath: packageFile('dist', 'workflows.cjs') },
  activities: withHostActivities(
    createActivities(workspace),
    new RunHost(workspace, client, taskQueue),
    guest,
  ),
  dataConverter: { payloadCodecs: [largePayloads] },
  // Most activities only watch a job or wait for a worktree. The run decides how much happens at once.
  maxConcurrentActivityTaskExecutions: 1000,
  // After a crash, tasks wait this long for the dead worker before another may take them.
  stickyQueueScheduleToStartTimeout: '1s',
  maxHeartbeatThrottleInterval: '1s',
  shutdownForceTime: '2s',
});

if (guest) void Promise.all([offer(guest, client, taskQueue), patrol(guest, client)]);
const reaper = new Reaper(client, workspace);
// Jobs are detached, so a worker that leaves has nothing to hand over.
await Promise.race([serving, reaper.watch({ stays: foreground })]);
process.exit(0);
