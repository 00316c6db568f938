import type { WorkSnapshot } from '../../domain/agent-call.ts';
import type { Reply } from '../../domain/agent-reply.ts';
import type { Work } from '../../domain/code-change.ts';
import type { WorkNotes } from '../../repository/git/saved-work.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import type { RepositoryStep } from '../step.ts';
import type { PreparedCall } from './prepare-call.ts';

/** Commits what a writing call left, however it ended, with all that a later run needs to take it up. */
export async function saveWork(
  { run, repo }: RepositoryStep,
  { order: request, base }: PreparedCall,
  snapshot: string,
  reply?: Reply,
): Promise<WorkSnapshot> {
  const { story } = await run.story(request.subject.id);
  const { commits, savedWork } = repo.git;
  // Agents tick boxes by habit.
  const tree =
    repo.statusFiles.length > 0 ? await commits.restore(snapshot, base, repo.statusFiles) : snapshot;
  const earlier = request.work && (await savedWork.latest(story))?.notes;
  const isDone = reply?.outcome === 'ok';
  const lastWriter = repo.settings.stages.findLast(({ kind }) => kind === 'write')?.name ?? 'implement';
  const { plan } = request;
  const notes: WorkNotes = {
    ready: isDone && (request.role === lastWriter || request.role === 'resolve'),
    summary: isDone && request.role === 'implement' ? reply.summary : (earlier?.summary ?? ''),
    plan: plan && {
      summary: await run.read([plan.text]),
      paths: plan.paths,
      changesTests: plan.changesTests,
    },
    lastFailure: isDone ? undefined : (await run.read(request.exhibits.failure)) || undefined,
    beforeConflict: request.beforeConflict && {
      base: request.beforeConflict.base,
      commit: request.beforeConflict.commit,
    },
    actions: [...new Set([...(earlier?.actions ?? []), ...(reply?.actions ?? [])])],
    said: request.said,
  };
  return snapshotOf(repo, await savedWork.save(story, base, tree, notes), tree);
}

export async function snapshotOf(
  { git: { commits } }: OpenRepository,
  work: Work,
  knownTree?: string,
): Promise<WorkSnapshot> {
  const tree = knownTree ?? (await commits.treeOf(work.commit));
  return { base: work.base, commit: work.commit, tree, empty: tree === (await commits.treeOf(work.base)) };
}
