import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../../home/package.ts';
import { joiningFrom } from '../../hosts/joining.ts';
import { findProject } from '../../rules/project.ts';
import { findRun } from '../../runs/find.ts';
import { openHome, rememberProject } from '../../services/home.ts';
import { ensureServer } from '../../services/server.ts';
import { workerEnvironment } from '../../services/worker-process.ts';
import type { Assignment } from '../../services/worker-seat.ts';

export async function worker({ dir }: { dir: string }): Promise<number> {
  const project = await findProject(dir);
  // This refuses if the project's run is on another server, where a worker here would take it for abandoned.
  await findRun(project);
  const server = await ensureServer(await openHome());
  const { remote, remarks } = await joiningFrom(project.root, server);
  await rememberProject(project);
  console.error(`Worker for ${project.root} (${project.branch}), on Temporal at ${server.address}`);
  for (const remark of remarks) console.error(remark);
  await runInThisProcess({ project, server, foreground: true, remote });
  return Number(process.exitCode ?? 0);
}

/** With no process in between, a service manager's signals and limits reach the worker itself. */
async function runInThisProcess(assignment: Assignment): Promise<void> {
  const program = packageFile('dist', 'worker.js');
  Object.assign(process.env, workerEnvironment());
  process.chdir(assignment.project.folder);
  process.argv = [process.execPath, program, JSON.stringify(assignment)];
  await import(pathToFileURL(program).href);
  await once(process, 'beforeExit');
}
