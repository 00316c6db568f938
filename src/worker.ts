import { createActivities } from './activities/index.ts';
import { KeepAwake } from './activities/keep-awake.ts';
import { cleanUpEndedStories, offerMachine } from './activities/machines/offer-and-clean-up.ts';
import { withMachineActivities } from './activities/machines/index.ts';
import { OtherMachine } from './activities/machines/other-machine.ts';
import { RunMachine } from './activities/machines/run-machine.ts';
import { OpenRuns } from './activities/run-files.ts';
import { TerminationWatcher } from './activities/termination-watcher.ts';
import { readSettings } from './settings/index.ts';
import { taskQueueOf } from './system/home.ts';
import { packageFile } from './system/package-files.ts';
import { SleepInhibitor } from './system/sleep-inhibitor.ts';
import { connect } from './temporal/connection.ts';
import { largePayloads } from './temporal/large-payloads.ts';
import { runWorker } from './temporal/run-worker.ts';
import { installRuntime } from './temporal/sdk-runtime.ts';
import { becomeWorker } from './temporal/worker-startup.ts';

const args = await becomeWorker();
const { project, server, foreground } = args;
const [client, taskQueue, { settings }] = await Promise.all([
  connect(server),
  taskQueueOf(project),
  readSettings(project.root),
]);
const warnings = await installRuntime(settings?.metrics, foreground);
for (const warning of warnings) console.error(`Warning: ${warning}`);

const openRuns = new OpenRuns(project);
const machine = args.remote === undefined ? undefined : new OtherMachine(project, args.remote);
const serving = runWorker({ ...args, ready: () => args.ready(warnings) }, client, {
  taskQueue,
  workflowBundle: { codePath: packageFile('dist', 'workflows.cjs') },
  activities: withMachineActivities(
    createActivities(openRuns),
    new RunMachine(openRuns, client, taskQueue),
    machine,
  ),
  dataConverter: { payloadCodecs: [largePayloads] },
  // Most activities only watch a job or wait for a worktree. The run decides how much happens at once.
  maxConcurrentActivityTaskExecutions: 1000,
  // A child's task stays open while it updates the run, whose own task must then find room.
  maxConcurrentWorkflowTaskExecutions: 200,
  // After a crash, tasks wait this long for the dead worker before another may take them.
  stickyQueueScheduleToStartTimeout: '1s',
  maxHeartbeatThrottleInterval: '1s',
  shutdownForceTime: '2s',
});

if (machine)
  void Promise.all([offerMachine(machine, client, taskQueue), cleanUpEndedStories(machine, client)]);
const keepAwake = new KeepAwake(new SleepInhibitor());
const watcher = new TerminationWatcher(client, server, openRuns, (run) =>
  keepAwake.update(run, openRuns.running.isBusy),
);
// Jobs are detached, so a worker that leaves has nothing to hand over.
await Promise.race([serving, watcher.watch({ stays: foreground })]);
process.exit(0);
