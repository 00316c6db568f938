import type { Settlement } from '../../domain/view.ts';
import { findProject } from '../../rules/project.ts';
import { findRun } from '../../runs/find.ts';
import { settleAsk } from '../../runs/settle.ts';
import { refuseInsideJob } from '../inside-job.ts';
import { print } from '../output.ts';
import { settlementText } from '../views/deliveries.ts';

export interface AskOptions {
  dir: string;
  ask: string;
  text?: string;
}

export const answer = (options: AskOptions): Promise<number> => settle('answer', options);
export const approve = (options: AskOptions): Promise<number> => settle('approve', options);
export const reject = (options: AskOptions): Promise<number> => settle('reject', options);

async function settle(verb: Settlement, { dir, ask, text }: AskOptions): Promise<number> {
  refuseInsideJob(verb);
  const project = await findProject(dir);
  print(settlementText(await settleAsk(project, await findRun(project), { ask, verb, text }), verb));
  return 0;
}
