// Each home has a Temporal server of its own, which knows nothing of another home's run on the same branch.
import { Refusal } from '../../domain/refusal.ts';
import { hasOpenRun } from '../../evidence/stored-runs.ts';
import { readText, writeAtomically } from '../../system/files.ts';
import type { Project } from '../../system/home-layout.ts';
import { readProject, rememberProject } from '../../system/projects.ts';
import { isInPlace, lastProjectFile } from '../../system/repository-id.ts';
import { livingWorker } from '../../temporal/worker-lease.ts';
import type { RunConnection } from './connection.ts';

/** Notes in the repository that this home works on the branch. Refuses while another home does. */
export async function claimBranch(link: RunConnection): Promise<RunConnection> {
  const project = await rememberProject(link.project);
  const file = lastProjectFile(project.repository.gitDir, project.branch);
  const folder = await readText(file);
  const other = folder && folder !== project.folder ? await readProject(folder) : undefined;
  const worker = other && (await livingWorker(other.folder));
  const isRival =
    other?.repository?.gitDir === project.repository.gitDir &&
    worker !== undefined &&
    worker.server.address !== link.server.address &&
    (await isInPlace(other.repository));
  if (isRival && (await hasOpenRun(other))) {
    throw new Refusal({
      cause: `Another Tidemill home, ${other.home}, has a live run on ${project.branch}.`,
      remedy: 'Set TIDEMILL_HOME to that home, to attach to the run or to stop it.',
    });
  }
  await writeAtomically(file, project.folder, { flush: true });
  return { ...link, project };
}

/** Whether another home has run on the branch while this one's worker was down. */
export async function wasTakenOver({ home, folder, repository, branch }: Project): Promise<boolean> {
  const last = repository && (await readText(lastProjectFile(repository.gitDir, branch)));
  return Boolean(last && !last.startsWith(`${home}/`)) && !(await livingWorker(folder));
}
