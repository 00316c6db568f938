import { Refusal } from '../../domain/refusal.ts';
import { findProject } from '../../rules/project.ts';
import { isForeign } from '../../runs/attendance.ts';
import { findRun } from '../../runs/find.ts';
import { awaitResponse, deliver, sendSignal } from '../../runs/signal.ts';
import { ensureWorker } from '../../services/worker-process.ts';
import { refuseInsideJob } from '../inside-job.ts';
import { print } from '../output.ts';
import { deliveryText } from '../views/deliveries.ts';

export function pause({ dir }: { dir: string }): Promise<number> {
  return setPace(
    dir,
    'pause',
    'Paused: running steps end, and no new one starts. `tidemill resume` goes on.',
  );
}

export function resume({ dir }: { dir: string }): Promise<number> {
  return setPace(dir, 'resume', 'The run goes on.');
}

export async function stop({ dir, now = false }: { dir: string; now?: boolean }): Promise<number> {
  refuseInsideJob('stop');
  const run = await findRun(await findProject(dir));
  // The signal goes first, so that a worker started for it starts nothing else.
  if (!run?.live || !(await sendSignal(run.link, 'stop', { now }))) {
    print('No run is live.');
    return 0;
  }
  if (!(await isForeign(run))) await ensureWorker(run.link.project, run.link.server);
  // Otherwise a `run` typed next could attach to this run, and stop with it.
  await awaitResponse(run, 'stop', {});
  const how = now
    ? 'now, and its work is saved'
    : 'once its running steps end (`tidemill stop --now` ends them)';
  print(`The run stops ${how}. \`tidemill run\` goes on from there.`);
  return 0;
}

async function setPace(dir: string, verb: 'pause' | 'resume', effect: string): Promise<number> {
  refuseInsideJob(verb);
  const run = await findRun(await findProject(dir));
  if (!run?.live) {
    throw new Refusal({
      cause: `No run is live, so there is nothing to ${verb}.`,
      remedy: '`tidemill run` starts one.',
    });
  }
  print(deliveryText(await deliver(run, verb, {}), effect));
  return 0;
}
