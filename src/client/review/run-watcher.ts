import { Refusal } from '../../domain/refusal.ts';
import type { Project } from '../../system/home-layout.ts';
import { findServer } from '../../temporal/server.ts';
import { connectionTo, openConnection, type RunConnection } from '../runs/connection.ts';
import type { Run } from '../runs/find-run.ts';
import { listRuns } from '../runs/past-runs.ts';

export interface SeenRuns {
  /** Newest first. */
  runs: Run[];
  /** Set if these are the runs as they were last seen, since Temporal does not answer. */
  isStale: boolean;
}

/**
 * Gives a function that lists a project's runs. Only its first look may start the server, as `status` does, so an open
 * page does not undo `tidemill down`.
 */
export function runWatcher(): (project: Project) => Promise<SeenRuns> {
  let runs: Run[] | undefined;
  let link: RunConnection | undefined;
  const connect = async (project: Project): Promise<RunConnection> => {
    if (!runs) return (link = await openConnection(project));
    const server = await findServer(project.home);
    if (!server) throw new Error('The Temporal server is not running.');
    const isSame = link?.server.pid === server.pid && link.project.folder === project.folder;
    return (link = link && isSame ? link : connectionTo(project, server));
  };
  return async (project) => {
    try {
      return { runs: (runs = await listRuns(project, connect)), isStale: false };
    } catch (error) {
      if (!runs || error instanceof Refusal) throw error;
      return { runs, isStale: true };
    }
  };
}
