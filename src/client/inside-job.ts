import { Refusal } from '../domain/refusal.ts';
import { processTable } from '../system/process-table.ts';
import { findProject, type Where } from './runs/find-project.ts';

/** An agent or a check must not approve its own work, or steer the run that it is part of. */
export function refuseInsideJob(command: string): void {
  if (process.env.TIDEMILL_JOB !== undefined) throw insideJob(command);
}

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

function insideJob(command: string): Refusal {
  return new Refusal({
    cause: `\`tidemill ${command}\` is for people, and this is a job that Tidemill started.`,
    remedy: 'An agent that needs a decision replies with the outcome "question".',
  });
}
