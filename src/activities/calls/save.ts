import type { Draft } from '../../domain/call.ts';
import type { Work } from '../../domain/change.ts';
import type { Reply } from '../../domain/reply.ts';
import type { Handover } from '../../git/repository.ts';
import type { Site } from '../../site/site.ts';
import type { RunFiles } from '../workspace.ts';
import type { Setting } from './scene.ts';

/** Commits what a writing call left, however it ended, with all that a later run needs to take it up. */
export async function saveWork(
  run: RunFiles,
  site: Site,
  { order, base }: Setting,
  snapshot: string,
  reply?: Reply,
): Promise<Draft> {
  const { story } = await run.story(order.subject.id);
  const { commits, savedWork } = site.repository;
  // Agents tick boxes by habit.
  const tree =
    site.statusFiles.length > 0 ? await commits.restore(snapshot, base, site.statusFiles) : snapshot;
  const earlier = order.work && (await savedWork.latest(story))?.handover;
  const isDone = reply?.outcome === 'ok';
  const lastWriter = site.settings.stages.findLast(({ kind }) => kind === 'write')?.name ?? 'implement';
  const { plan } = order;
  const handover: Handover = {
    ready: isDone && (order.role === lastWriter || order.role === 'resolve'),
    summary: isDone && order.role === 'implement' ? reply.summary : (earlier?.summary ?? ''),
    plan: plan && {
      summary: await run.read([plan.text]),
      paths: plan.paths,
      changesTests: plan.changesTests,
    },
    lastFailure: isDone ? undefined : (await run.read(order.exhibits.failure)) || undefined,
    beforeConflict: order.beforeConflict && {
      base: order.beforeConflict.base,
      commit: order.beforeConflict.commit,
    },
    actions: [...new Set([...(earlier?.actions ?? []), ...(reply?.actions ?? [])])],
    said: order.said,
  };
  return draftOf(site, await savedWork.save(story, base, tree, handover), tree);
}

export async function draftOf(
  { repository: { commits } }: Site,
  work: Work,
  knownTree?: string,
): Promise<Draft> {
  const tree = knownTree ?? (await commits.treeOf(work.commit));
  return { base: work.base, commit: work.commit, tree, empty: tree === (await commits.treeOf(work.base)) };
}
