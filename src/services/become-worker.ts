import { Refusal } from '../domain/refusal.ts';
import { isSame, ownIdentity } from '../jobs/identity.ts';
import {
  type Assignment,
  endWorker,
  lastWorker,
  markReady,
  type SeatedWorker,
  seatWorker,
  WORKER_GRACE_MS,
} from './worker-seat.ts';

const PATROL_MS = 1000;

/** For `dist/worker.js`: takes the project's seat, or exits if another worker has it. Call `ready` once it polls. */
export async function becomeWorker(): Promise<Assignment & { ready(): Promise<void> }> {
  const assignment = readAssignment();
  // On a full disk it must go on without its log, to say why the stories stop.
  for (const log of [process.stdout, process.stderr]) log.on('error', () => undefined);
  const self = { ...assignment, identity: ownIdentity() };
  for (;;) {
    const holder = await seatWorker(self);
    if (!holder) continue;
    if (isSame(self.identity, holder.identity)) break;
    if (!self.foreground) process.exit(0);
    if (holder.foreground) throw alreadyServed(holder);
    await endWorker(holder);
  }
  leaveWithSeat(self);
  return { ...assignment, ready: () => markReady(self) };
}

function readAssignment(): Assignment {
  const argument = process.argv[2];
  if (argument) return JSON.parse(argument) as Assignment;
  throw new Refusal({ cause: 'This program is not started by hand.', remedy: 'Run `tidemill worker`.' });
}

/** The seat goes when the home is deleted, and after that not even `tidemill down` could find this process. */
function leaveWithSeat({ project, identity }: SeatedWorker): void {
  const patrol = setInterval(() => {
    lastWorker(project.folder).then(leaveUnlessSeated, () => undefined);
  }, PATROL_MS).unref();

  function leaveUnlessSeated(holder: SeatedWorker | undefined): void {
    if (isSame(identity, holder?.identity)) return;
    clearInterval(patrol);
    process.kill(process.pid, 'SIGTERM');
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), WORKER_GRACE_MS).unref();
  }
}

function alreadyServed({ project, identity }: SeatedWorker): Refusal {
  return new Refusal({
    cause: `\`tidemill worker\` already runs for ${project.root}, as process ${identity.pid}.`,
    remedy: 'Stop that one first.',
  });
}
