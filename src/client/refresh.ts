import { added } from '../domain/run-view-helpers.ts';
import { listBacklog } from './backlog.ts';
import { refuseInsideJob } from './inside-job.ts';
import { findProject } from './runs/find-project.ts';
import { describeRun, findRun } from './runs/find-run.ts';
import { backlogOfLastRun } from './runs/past-runs.ts';
import { type AmendmentResult, refreshSignal, sendAmendment } from './signals/send-amendment.ts';

export interface Refreshed {
  result: AmendmentResult | { kind: 'no-run' };
  /** What the run has not taken, and why. */
  warnings: string[];
}

/** Has the live run take new stories and new text. With none live, it only reads the backlog, to refuse bad text. */
export async function refreshRun(dir: string): Promise<Refreshed> {
  refuseInsideJob('refresh');
  const project = await findProject(dir);
  const run = await findRun(project);
  if (!run?.live) {
    await listBacklog({ dir, ...(await backlogOfLastRun(project, run)) });
    return { result: { kind: 'no-run' }, warnings: [] };
  }
  const result = await sendAmendment(run, await refreshSignal(run));
  const { notices = [] } = (await describeRun(run.link))?.view ?? {};
  const warnings = added(run.view.notices, notices).filter(({ kind }) => kind === 'warning');
  return { result, warnings: warnings.map(({ text }) => text) };
}
