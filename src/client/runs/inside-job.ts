import { Refusal } from '../../domain/refusal.ts';

/** An agent or a check must not approve its own work, or steer the run that it is part of. */
export function refuseInsideJob(command: string): void {
  if (process.env.TIDEMILL_JOB !== undefined) throw insideJob(command);
}

export function insideJob(command: string): Refusal {
  return new Refusal({
    cause: `\`tidemill ${command}\` is for people, and this is a job that Tidemill started.`,
    remedy: 'An agent that needs a decision replies with the outcome "question".',
  });
}
