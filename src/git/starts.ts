import { depthOf, isPartOf } from '../domain/parts.ts';
import type { Backlog } from '../domain/story.ts';
import { count } from '../domain/text.ts';
import { objectionTo } from './foreign.ts';
import { isAncestor, log } from './log.ts';
import type { StoryKey } from './message.ts';
import { OFFERED_BASE_REF, position, type Position } from './move.ts';
import { updateRefs } from './refs.ts';
import {
  commitAgain,
  compareWithBase,
  nameOf,
  namesOf,
  replayLanding,
  type Landing,
  type Span,
} from './replay.ts';
import type { Start } from './repository.ts';
import type { Store } from './store.ts';
import { bringIn, refresh } from './transfer.ts';
import { shortId } from './user-refs.ts';

export async function starts(store: Store, base: string, backlog?: Backlog): Promise<Start[]> {
  const { clone, refs } = store;
  const now = await position(store);
  await refresh(clone, base);
  await bringIn(clone, [now.proven ?? base, now.base ?? base]);
  await updateRefs(clone.gitDir, clone.inClone, [{ ref: OFFERED_BASE_REF, to: base }]);

  const onBase = (tip: string): Promise<Start> =>
    rebuild(store, { tip, base, formerBase: now.base, backlog });
  const { tip, notices } = await trustedTip(store, now, base);
  const offers: Start[] = [];

  const foreign = now.branch ? await log(clone.inClone, [now.branch, `^${tip}`, `^${base}`]) : [];
  if (now.branch && foreign.length > 0) {
    const found = `The branch has ${count(foreign.length, 'commit')} that Tidemill did not make`;
    const objection = await objectionTo(store, foreign, backlog?.statusFiles ?? []);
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
  store: Store,
  { branch, proven }: Position,
  base: string,
): Promise<{ tip: string; notices: string[] }> {
  if (!proven) return { tip: base, notices: [] };
  if (branch === proven || (branch && !(await isAncestor(store.clone.inClone, branch, proven))))
    return { tip: proven, notices: [] };

  // A branch is often deleted because it was squashed, which must go on record while its commits are known.
  const { lacking } = await compareWithBase(store, {
    tip: proven,
    base,
    formerBase: undefined,
    backlog: undefined,
  });
  const notice = `The branch was ${branch ? 'moved back' : 'deleted'}, so the stories that it lost run again. Its old tip is kept on ${store.refs.former}${shortId(proven)}.`;
  return { tip: branch ?? base, notices: lacking.length > 0 ? [notice] : [] };
}

async function rebuild(store: Store, span: Span): Promise<Start> {
  const { tip, base, formerBase = base, backlog } = span;
  const where = store.clone.inClone;
  if ((await isAncestor(where, base, tip)) && (await isAncestor(where, formerBase, base)))
    return { commit: tip, notices: [] };

  const { held, lacking } = await compareWithBase(store, span);
  const parts = lacking.flatMap(({ effects }) => effects).filter((story) => depthOf(story) > 0);
  const replayed: Landing[] = [];
  const leftOut = new Set<string>();
  const notices: string[] = [];
  let commit = base;
  for (const landing of lacking) {
    const needed = needsOf(landing, parts, backlog).find((id) => leftOut.has(id));
    const result = needed === undefined ? await replayLanding(store, landing, commit, backlog) : undefined;
    if (result?.kind === 'applied') {
      commit = await commitAgain(store, landing, result.tree, commit);
      replayed.push(landing);
      for (const { id } of landing.effects) leftOut.delete(id);
      continue;
    }
    const lost = landing.effects.filter(({ done }) => done);
    for (const { id } of lost) leftOut.add(id);
    const why = result
      ? `it conflicts with today's base in ${result.files.join(', ')}`
      : `it needs ${needed ?? ''}`;
    notices.push(`Left out ${nameOf(landing)}: ${why}.${lost.length > 0 ? ' It runs again.' : ''}`);
  }
  if (replayed.length > 0) notices.unshift(`Replayed on today's base: ${namesOf(replayed)}.`);
  if (held.length > 0) notices.unshift(`Already in the base: ${namesOf(held)}.`);
  return { commit, notices };
}

/** A story needs its dependencies and its parts, and a revert needs its story. */
function needsOf({ effects }: Landing, parts: StoryKey[], backlog: Backlog | undefined): string[] {
  return effects.flatMap((effect) => {
    const { id, hash, done } = effect;
    if (!done) return [id];
    const written = backlog?.stories.find((story) => story.id === id && story.hash === hash);
    const own = parts.filter((part) => isPartOf(part, effect));
    return [...(written?.dependsOn ?? []), ...own.map((part) => part.id)];
  });
}

function withNotices(start: Start, notices: string[]): Start {
  return { ...start, notices: [...notices, ...start.notices] };
}
