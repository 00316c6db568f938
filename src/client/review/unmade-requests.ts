import { rulesOfRun } from '../../evidence/stored-runs.ts';
import { readOnlyRecords } from '../../repository/git/records-ref.ts';
import { readLastRequests } from '../../repository/records/revisions.ts';
import type { Run } from '../runs/find-run.ts';
import type { Status } from '../runs/read-status.ts';

/** By story: the words of a revision that failed, or whose run was refused, and that no later work has followed. */
export async function readUnmadeRequests({ project }: Status, runs: Run[]): Promise<Map<string, string>> {
  const words = await readLastRequests(readOnlyRecords({ cwd: project.root }), project.branch);
  const unmade = new Map<string, string>();
  for (const { view } of runs.toReversed()) {
    const task = view.phase === 'refused' ? (await rulesOfRun(project, view))?.task : undefined;
    if (task?.kind === 'revise') unmade.set(task.story, task.revision.text);
    for (const { id, revisionFailed, startedAt } of view.stories) {
      if (revisionFailed) unmade.set(id, words.get(id) ?? '');
      else if (startedAt !== undefined) unmade.delete(id);
    }
  }
  return unmade;
}
