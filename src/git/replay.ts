import { markStory } from '../backlog/index.ts';
import type { Backlog } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import { log, type LoggedCommit } from './log.ts';
import { traceEffects, type Effect } from './marks.ts';
import { keyOf } from './message.ts';
import type { Store } from './store.ts';
import { findTakings, takenBy } from './takings.ts';
import { shortId } from './user-refs.ts';

/** A commit of the integration branch, with what it does to stories. */
export interface Landing extends LoggedCommit {
  effects: Effect[];
}

export interface Span {
  tip: string;
  base: string;
  /** The base that the tip was built on. Its commits are the user's, even if today's base has lost them. */
  formerBase: string | undefined;
  backlog: Backlog | undefined;
}

export type Replayed = { kind: 'applied'; tree: string } | { kind: 'conflict'; files: string[] };

const NAMES_SHOWN = 10;

/** The tip's commits, oldest first: those that the base took in under another id, and those that it lacks. */
export async function compareWithBase(
  store: Store,
  { tip, base, formerBase, backlog }: Span,
): Promise<{ held: Landing[]; lacking: Landing[] }> {
  const where = store.clone.inBoth;
  const takings = await findTakings(store, { tip, base, statusFiles: backlog?.statusFiles ?? [] });
  const taken = takenBy(
    takings,
    (await log(where, [base, `^${tip}`])).map(({ id }) => id),
  );
  const own = await log(where, [tip, `^${base}`, `^${formerBase ?? base}`], ['--no-merges']);
  const effectsOf = await traceEffects(where, own, takings);
  const landings: Landing[] = [];
  for (const commit of own) landings.push({ ...commit, effects: await effectsOf(commit.id) });
  return {
    held: landings.filter(({ id }) => taken.has(id)),
    lacking: landings.filter(({ id }) => !taken.has(id)),
  };
}

/** A landing's change on another commit. Its ticks go in by id, since git would merge them by position. */
export async function replayLanding(
  { commits }: Store,
  landing: Landing,
  onto: string,
  backlog: Backlog | undefined,
): Promise<Replayed> {
  const [parent = landing.id] = landing.parents;
  const { tree: merged, conflicts } = await commits.replay({ base: parent, commit: landing.id }, onto);
  const backlogs = landing.effects.map((effect) => effect.backlog);
  const byId = backlog && backlogs.includes(backlog.path) ? backlog.statusFiles : [];
  const files = conflicts.filter((file) => !byId.includes(file) && !backlogs.includes(file));
  if (files.length > 0) return { kind: 'conflict', files };

  const ticked = (await commits.changedPaths(parent, landing.id)).filter((file) => byId.includes(file));
  const setBack = [...ticked, ...conflicts];
  const tree = setBack.length > 0 ? await commits.restore(merged, onto, setBack) : merged;
  if (!backlog || ticked.length === 0) return { kind: 'applied', tree };
  const ticks = await ticksFor(landing.effects, backlog, (file) => commits.readFile(tree, file));
  return { kind: 'applied', tree: await commits.overlay(tree, ticks) };
}

/** The status files with these effects ticked in. A story whose text has changed since is other work, and gets none. */
export async function ticksFor(
  effects: Effect[],
  backlog: Backlog,
  read: (path: string) => Promise<Buffer | undefined>,
): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  for (const effect of effects) {
    const story = backlog.stories.find(
      ({ id, hash }) => keyOf({ id, hash, backlog: backlog.path }) === keyOf(effect),
    );
    if (!story) continue;
    const changed = await markStory({
      backlog,
      story,
      done: effect.done,
      read: async (file) => files.get(file) ?? read(file),
    });
    for (const [file, content] of changed) files.set(file, content);
  }
  return files;
}

export function commitAgain(
  { commitAsUser }: Store,
  { message, author }: Landing,
  tree: string,
  onto: string,
): Promise<string> {
  return commitAsUser({ tree, parents: [onto], message, author, sign: true });
}

export function nameOf({ id, message, effects: [effect] }: Landing): string {
  if (!effect) return `${shortId(id)} (${oneLine(message.split('\n')[0] ?? '', 60)})`;
  return effect.done ? oneLine(effect.id) : `the revert of ${oneLine(effect.id)}`;
}

export function namesOf(landings: Landing[]): string {
  const more = landings.length - NAMES_SHOWN;
  return landings.slice(0, NAMES_SHOWN).map(nameOf).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
