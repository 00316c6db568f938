import type { Project } from '../../home/layout.ts';
import { noRunJson, statusJson } from '../../report/status-json.ts';
import { findProject } from '../../rules/project.ts';
import { findRun } from '../../runs/find.ts';
import { findServices, readStatus, type Status } from '../../runs/status.ts';
import { print, printJson } from '../output.ts';

export interface StatusOptions {
  dir: string;
  json?: boolean;
  watch?: boolean;
}

export async function status({ dir, json, watch }: StatusOptions): Promise<number> {
  const project = await findProject(dir);
  const run = await findRun(project);
  if (!run) await printNoRun(project, json);
  else if (watch && run.live) {
    const { watchRun } = await import('../watch/watch.ts');
    await printStatus(await watchRun(run, json), json, { compact: true });
  } else await printStatus(await readStatus(project, run), json, { compact: watch ?? false });
  return 0;
}

async function printNoRun(project: Project, json?: boolean): Promise<void> {
  if (json) printJson(noRunJson(await findServices(project)));
  else print(`No run yet on ${project.branch}. \`tidemill run\` starts one.`);
}

async function printStatus(
  status: Status,
  json: boolean | undefined,
  layout: { compact: boolean },
): Promise<void> {
  if (json) return printJson(statusJson(status), layout);
  const [{ presentAsk }, { statusText }] = await Promise.all([
    import('../views/asks.ts'),
    import('../views/status.ts'),
  ]);
  const asks = await Promise.all(status.view.asks.map((ask) => presentAsk(status, ask)));
  print(statusText(status, asks, Date.now()));
}
