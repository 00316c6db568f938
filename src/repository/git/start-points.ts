import { depthOf, isPartOf } from '../../domain/split-stories.ts';
import type { Backlog, TickableBacklog } from '../../domain/story.ts';
import { count } from '../../domain/text.ts';
import { type StoryKey, trailerKey } from './commit-message.ts';
import { copyToClone, refreshClone } from './copy-objects.ts';
import { objectionTo } from './foreign-commits.ts';
import { isAncestor, log } from './log.ts';
import { type BranchRefs, OFFERED_BASE_REF, readBranchRefs } from './move-branch.ts';
import { updateRefs } from './refs.ts';
import {
  type BranchCommit,
  type BranchRange,
  compareWithBase,
  nameOfCommit,
  namesOfCommits,
  replayCommit,
} from './replay.ts';
import { landingsBefore, revisionWithoutStory } from './revised-stories.ts';
import type { Repository, StartPoint } from './types.ts';
import { shortId } from './user-refs.ts';

/**
 * Starts for a new run on today's base, from the one that keeps the most down to the base itself.
 * With today's backlog, if this repository holds it, replayed stories are ticked again by id.
 */
export async function startPoints(
  repository: Repository,
  base: string,
  backlog?: TickableBacklog,
): Promise<StartPoint[]> {
  const { clone, refs } = repository;
  const now = await readBranchRefs(repository);
  await refreshClone(clone, base);
  await copyToClone(clone, [now.proven ?? base, now.base ?? base]);
  await updateRefs(clone.gitDir, clone.inClone, [{ ref: OFFERED_BASE_REF, to: base }]);

  const statusFiles = backlog?.statusFiles ?? [];
  const onBase = (tip: string): Promise<StartPoint> =>
    rebuild(repository, { tip, base, formerBase: now.base, statusFiles }, backlog);
  const { tip, notices } = await trustedTip(repository, now, base);
  const offers: StartPoint[] = [];

  const foreign = now.branch ? await log(clone.inClone, [now.branch, `^${tip}`, `^${base}`]) : [];
  if (now.branch && foreign.length > 0) {
    const found = `The branch has ${count(foreign.length, 'commit')} that Tidemill did not make`;
    const objection = await objectionTo(repository, foreign, statusFiles);
    if (!objection)
      offers.push({
        ...withNotices(await onBase(now.branch), [`${found}, kept since the checks pass.`]),
        foreign: true,
      });
    notices.push(
      `${found}, set aside on ${refs.setAside}${shortId(now.branch)} since ${objection ?? 'the checks fail with them'}.`,
    );
  }

  offers.push(withNotices(await onBase(tip), notices));
  const afresh = `The landed stories fail the checks on today's base, so they run again. They are kept on ${refs.former}${shortId(now.proven ?? tip)}.`;
  offers.push({ commit: base, notices: [...notices, afresh] });
  return offers.filter(({ commit }, index) => offers.findIndex((offer) => offer.commit === commit) === index);
}

/** The proven tip, unless the user has since thrown all or part of it away. */
async function trustedTip(
  repository: Repository,
  { branch, proven }: BranchRefs,
  base: string,
): Promise<{ tip: string; notices: string[] }> {
  if (!proven) return { tip: base, notices: [] };
  if (branch === proven || (branch && !(await isAncestor(repository.clone.inClone, branch, proven))))
    return { tip: proven, notices: [] };

  // A branch is often deleted because it was squashed, which must go on record while its commits are known.
  const { lacking } = await compareWithBase(repository, { tip: proven, base });
  const notice = `The branch was ${branch ? 'moved back' : 'deleted'}, so the stories that it lost run again. Its old tip is kept on ${repository.refs.former}${shortId(proven)}.`;
  return { tip: branch ?? base, notices: lacking.length > 0 ? [notice] : [] };
}

async function rebuild(
  repository: Repository,
  range: BranchRange,
  backlog: TickableBacklog | undefined,
): Promise<StartPoint> {
  const { tip, base, formerBase = base } = range;
  const where = repository.clone.inClone;
  if ((await isAncestor(where, base, tip)) && (await isAncestor(where, formerBase, base)))
    return { commit: tip, notices: [] };

  const { held, lacking } = await compareWithBase(repository, range);
  const parts = lacking.flatMap(({ effects }) => effects).filter((story) => depthOf(story) > 0);
  const replayed: BranchCommit[] = [];
  const leftOut = new Set<string>();
  const notices: string[] = [];
  const landings = await landingsBefore(repository, base, lacking);
  // Stories that have lost a revision. Their later ones were asked for with that one in place.
  const cutShort = new Set<string>();
  let commit = base;
  for (const original of lacking) {
    const needed =
      needsOf(original, parts, backlog).find((id) => leftOut.has(id)) ??
      revisionWithoutStory(original, landings)?.id ??
      original.effects
        .filter((effect) => effect.revision !== undefined && cutShort.has(trailerKey(effect)))
        .map(({ id }) => `an earlier revision of ${id}`)[0];
    const result =
      needed === undefined ? await replayCommit(repository, original, commit, backlog) : undefined;
    if (result?.kind === 'stacked') {
      commit = result.commit;
      replayed.push(original);
      for (const effect of original.effects) {
        landings.apply(effect);
        leftOut.delete(effect.id);
        cutShort.delete(trailerKey(effect));
      }
      continue;
    }
    const lost = original.effects.filter(({ done }) => done);
    for (const effect of lost) {
      if (effect.revision === undefined) leftOut.add(effect.id);
      else cutShort.add(trailerKey(effect));
    }
    const why = result
      ? `it conflicts with today's base in ${result.files.join(', ')}`
      : `it needs ${needed ?? ''}`;
    notices.push(`Left out ${nameOfCommit(original)}: ${why}.${lost.length > 0 ? ' It runs again.' : ''}`);
  }
  if (replayed.length > 0) notices.unshift(`Replayed on today's base: ${namesOfCommits(replayed)}.`);
  if (held.length > 0) notices.unshift(`Already in the base: ${namesOfCommits(held)}.`);
  return { commit, notices };
}

/** A story needs its dependencies and its parts, and a revert or a revision needs its story. */
function needsOf({ effects }: BranchCommit, parts: StoryKey[], backlog: Backlog | undefined): string[] {
  return effects.flatMap((effect) => {
    const { id, hash, done } = effect;
    if (!done || effect.revision !== undefined) return [id];
    const written = backlog?.stories.find((story) => story.id === id && story.hash === hash);
    const own = parts.filter((part) => isPartOf(part, effect));
    return [...(written?.dependsOn ?? []), ...own.map((part) => part.id)];
  });
}

function withNotices(start: StartPoint, notices: string[]): StartPoint {
  return { ...start, notices: [...notices, ...start.notices] };
}
