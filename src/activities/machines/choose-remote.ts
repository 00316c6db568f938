import { existsSync } from 'node:fs';
import path from 'node:path';
import { describeFault, Refusal } from '../../domain/refusal.ts';
import { SETTINGS_FILE } from '../../domain/settings.ts';
import { gitList } from '../../repository/git/git.ts';
import { readSettings } from '../../settings/index.ts';
import type { Server } from '../../temporal/server.ts';

export interface RemoteChoice {
  /** Through which this worker takes stories of other machines' runs, if it does. */
  remote?: string;
  remarks: string[];
}

/** What `tidemill worker` makes of its checkout. Faulty settings do not stop it, since a run brings its own. */
export async function chooseRemote(root: string, server: Server): Promise<RemoteChoice> {
  const [{ settings, faults, placeOf }, remotes] = await Promise.all([
    readSettings(root),
    gitList(['remote'], { cwd: root }),
  ]);
  const usual = remotes.length === 1 ? remotes[0] : remotes.find((name) => name === 'origin');
  const isOnCluster = server.pid === null;
  // No run can start in a clone without settings, so its worker can only be meant for other machines' runs.
  if (!existsSync(path.join(root, SETTINGS_FILE)) && isOnCluster && usual)
    return { remote: usual, remarks: [] };

  const remarks = faults.map((fault) => `Warning: ${describeFault(fault)}`);
  const wanted = settings?.remote;
  if (wanted === undefined) {
    if (isOnCluster)
      remarks.push(`It joins no other machine's run, since ${SETTINGS_FILE} sets no \`remote\`.`);
    return { remarks };
  }
  if (!isOnCluster)
    remarks.push(
      'Warning: other machines cannot reach this server. To join their runs, set TEMPORAL_ADDRESS.',
    );
  const isAddress = /[/:]/.test(wanted) || existsSync(path.join(root, wanted));
  // Each clone has names of its own for its remotes.
  const remote = isAddress || remotes.includes(wanted) ? wanted : usual;
  if (remote) return { remote, remarks };
  throw new Refusal({
    ...placeOf('remote'),
    cause: `This clone has no git remote "${wanted}".`,
    remedy: `Add it with \`git remote add ${wanted} URL\`.`,
  });
}
