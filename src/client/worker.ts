import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { chooseRemote } from '../activities/machines/choose-remote.ts';
import { openHome } from '../system/home.ts';
import { packageFile } from '../system/package-files.ts';
import { rememberProject } from '../system/projects.ts';
import { ensureServer } from '../temporal/server.ts';
import type { WorkerArguments } from '../temporal/worker-lease.ts';
import { workerEnvironment } from '../temporal/worker-process.ts';
import type { Say } from './runs/connection.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { findRun } from './runs/find-run.ts';

/** Runs a worker in this process, until it is told to end. */
export async function serveProject(where: Where, say: Say): Promise<void> {
  const project = await findProject(where);
  // This refuses if the project's run is on another server, where a worker here would take it for abandoned.
  await findRun(project);
  const server = await ensureServer(await openHome());
  const { remote, remarks } = await chooseRemote(project.root, server);
  say(`Worker for ${project.root} (${project.branch}), on Temporal at ${server.address}`);
  for (const remark of remarks) say(remark);
  await runInThisProcess({ project: await rememberProject(project), server, foreground: true, remote });
}

/** With no process in between, a service manager's signals and limits reach the worker itself. */
async function runInThisProcess(assignment: WorkerArguments): Promise<void> {
  const program = packageFile('dist', 'worker.js');
  Object.assign(process.env, workerEnvironment());
  process.chdir(assignment.project.folder);
  process.argv = [process.execPath, program, JSON.stringify(assignment)];
  await import(pathToFileURL(program).href);
  await once(process, 'beforeExit');
}
