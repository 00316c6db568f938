import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createActivities } from './activities/index.ts';
import { Reaper } from './activities/reaper.ts';
import { Workspace } from './activities/workspace.ts';
import { packageFile } from './home/package.ts';
import { connect, connectionOptions } from './services/connection.ts';
import { taskQueueOf } from './services/home.ts';
import { becomeWorker } from './services/worker-process.ts';

const seat = await becomeWorker();
Runtime.install({ logger: new DefaultLogger('WARN') });

const workspace = new Workspace(seat.project);
const worker = await Worker.create({
  connection: await NativeConnection.connect(connectionOptions(seat.server)),
  namespace: seat.server.namespace,
  taskQueue: await taskQueueOf(seat.project),
  workflowBundle: { codePath: packageFile('dist', 'workflows.cjs') },
  activities: createActivities(workspace),
  // Most activities only watch a job or wait for a worktree. The run decides how much happens at once.
  maxConcurrentActivityTaskExecutions: 1000,
  // After a crash, tasks wait this long for the dead worker before another may take them.
  stickyQueueScheduleToStartTimeout: '1s',
  maxHeartbeatThrottleInterval: '1s',
  shutdownForceTime: '2s',
});

await seat.ready();
const reaper = new Reaper(await connect(seat.server), workspace);
// Jobs are detached, so a worker that leaves has nothing to hand over.
await Promise.race([worker.run(), reaper.watch({ stays: seat.foreground })]);
process.exit(0);
