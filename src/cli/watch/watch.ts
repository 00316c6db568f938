import { setTimeout as sleep } from 'node:timers/promises';
import { statusJson } from '../../report/status-json.ts';
import { describeRun, type LiveRun, type Run } from '../../runs/find.ts';
import { pollInterval } from '../../runs/follow.ts';
import { openLink } from '../../runs/link.ts';
import { readStatus, type Status } from '../../runs/status.ts';
import { findServer } from '../../services/server.ts';
import { printJson } from '../output.ts';
import { openDisplay } from './display.ts';

/** Shows a run until it ends, and gives how it ended. It only looks: it starts no server and no worker. */
export async function watchRun(first: LiveRun, json: boolean | undefined): Promise<Status> {
  const { project } = first.link;
  const display = json ? undefined : openDisplay(process.stdout);
  display?.offer(() => '[Ctrl-C] stop watching; the run goes on');
  let run: Run = first;
  let status = await readStatus(project, run);
  let printed = '';
  while (run.live && process.stdout.writable) {
    await display?.show(status);
    const current = JSON.stringify(statusJson(status));
    if (json && current !== printed) printJson(statusJson(status), { compact: true });
    printed = current;
    await sleep(pollInterval(run));
    const seen: Run | undefined = await lookAgain(run).catch(() => undefined);
    run = seen ?? run;
    status = seen ? await readStatus(project, seen, status) : { ...status, state: 'interrupted' };
  }
  display?.close();
  return status;
}

async function lookAgain({ link }: LiveRun): Promise<Run | undefined> {
  const server = await findServer(link.project.home);
  if (!server) return undefined;
  return describeRun(server.address === link.server.address ? link : await openLink(link.project));
}
