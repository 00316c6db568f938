import { processTable } from '../system/process-table.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { insideJob, refuseInsideJob } from './runs/inside-job.ts';

/** MCP hosts hand their servers only a few variables, so a job's mark may be on an ancestor alone. */
export async function refuseIfStartedByJob(where: Where, command: string): Promise<void> {
  refuseInsideJob(command);
  const { home } = await findProject(where);
  const processes = new Map(processTable.list().map((entry) => [entry.pid, entry]));
  for (let entry = processes.get(process.ppid); entry; entry = processes.get(entry.parent)) {
    const environment = entry.environment();
    // A job of another home may be testing this one.
    if (environment.includes('TIDEMILL_JOB=') && environment.includes(`=${home}/`)) throw insideJob(command);
    processes.delete(entry.pid);
  }
}
