import { hasPlannedAhead, readPlans, startPlanning } from '../../client/plan.ts';
import { plansJson } from '../../client/report/plans-json.ts';
import { statusJson } from '../../client/report/status-json.ts';
import type { RunRequest } from '../../client/run.ts';
import type { FullStatus } from '../../client/landed/outstanding.ts';
import { print, printJson, tell } from '../output.ts';
import { plansText } from '../views/plans.ts';
import { attach, type AttachOptions } from '../watch/attach.ts';
import { listenerFor } from './run.ts';

export async function planCommand(options: AttachOptions & Omit<RunRequest, 'task'>): Promise<number> {
  const { json } = options;
  const show = async (status: FullStatus): Promise<void> => {
    const plans = await readPlans(status);
    (json ? tell : print)(plansText(status, plans));
    if (json) printJson({ ...statusJson(status), ...plansJson(plans) });
  };
  const start = await startPlanning(options, listenerFor(options.dir));
  return attach(start, { ...options, outcome: { isReached: hasPlannedAhead, show } });
}
