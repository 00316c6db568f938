import { newStory, type TickableBacklog } from '../../domain/story.ts';
import { oneLine } from '../../domain/text.ts';
import { acceptedIn, findAcceptedCommits } from './accepted-commits.ts';
import { commitIds, log, type LoggedCommit } from './log.ts';
import { type StoryEffect, traceEffects } from './trace-landings.ts';
import type { Repository, Stacked } from './types.ts';
import { shortId } from './user-refs.ts';

/** A commit of the integration branch, with what it does to stories. */
export interface BranchCommit extends LoggedCommit {
  effects: StoryEffect[];
}

export interface BranchRange {
  tip: string;
  base: string;
  /** The base that the tip was built on. Its commits are the user's, even if today's base has lost them. */
  formerBase?: string;
  statusFiles?: string[];
}

const NAMES_SHOWN = 10;

/** The tip's commits, oldest first: those that the base took in under another id, and those that it lacks. */
export async function compareWithBase(
  repository: Repository,
  { tip, base, formerBase = base, statusFiles = [] }: BranchRange,
): Promise<{ held: BranchCommit[]; lacking: BranchCommit[] }> {
  const where = repository.clone.inBoth;
  const acceptedCommits = await findAcceptedCommits(repository, { tip, base, statusFiles });
  const taken = acceptedIn(acceptedCommits, commitIds(await log(where, [base, `^${tip}`])));
  const own = await log(where, [tip, `^${base}`, `^${formerBase}`], ['--no-merges']);
  const effectsOf = await traceEffects(where, own, acceptedCommits);
  const commits: BranchCommit[] = [];
  for (const commit of own) commits.push({ ...commit, effects: await effectsOf(commit.id) });
  const withdrawn = new Set(
    Object.values(acceptedCommits)
      .flat()
      .flatMap((each) => (each.withdrawn ? each.commit : [])),
  );
  return {
    held: commits.filter(({ id }) => taken.has(id) && !withdrawn.has(id)),
    lacking: commits.filter(({ id }) => !taken.has(id)),
  };
}

/**
 * Makes the commit again on another one. Its ticks go in by id, since git would merge them by position,
 * and since the story may have been committed to the backlog only after it landed.
 */
export async function replayCommit(
  { commits, commitAsUser }: Repository,
  { id, parents, effects, message, author }: BranchCommit,
  onto: string,
  backlog: TickableBacklog | undefined,
  date?: string,
): Promise<Stacked> {
  const [parent = id] = parents;
  const { tree: merged, conflicts } = await commits.replay({ base: parent, commit: id }, onto);
  const backlogs = effects.map((effect) => effect.backlog);
  const byId = backlog && backlogs.includes(backlog.path) ? backlog.statusFiles : [];
  const files = conflicts.filter((file) => !byId.includes(file) && !backlogs.includes(file));
  if (files.length > 0) return { kind: 'conflict', files };

  const ticked = (await commits.changedPaths(parent, id)).filter((file) => byId.includes(file));
  const setBack = [...ticked, ...conflicts];
  const restored = setBack.length > 0 ? await commits.restore(merged, onto, setBack) : merged;
  const read = (file: string): Promise<Buffer | undefined> => commits.readFile(restored, file);
  const ticks = backlog?.inCommits && (await ticksFor(effects, backlog, read));
  const tree = ticks && ticks.size > 0 ? await commits.overlay(restored, ticks) : restored;
  return {
    kind: 'stacked',
    commit: await commitAsUser({ tree, parents: [onto], message, author, date, sign: true }),
  };
}

/**
 * The status files with these effects ticked in. A story whose text has changed since is other work, and gets no tick.
 * A revert reopens its story whatever that says now.
 */
export async function ticksFor(
  effects: StoryEffect[],
  backlog: TickableBacklog,
  read: (path: string) => Promise<Buffer | undefined>,
): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  for (const effect of effects) {
    if (effect.backlog !== backlog.path || effect.revision !== undefined) continue;
    const story = effect.done
      ? backlog.stories.find(({ id, hash }) => id === effect.id && hash === effect.hash)
      : (backlog.stories.find(({ id }) => id === effect.id) ??
        newStory({ id: effect.id, hash: effect.hash, title: '' }));
    if (!story) continue;
    const changed = await backlog.tick(story, effect.done, async (file) => files.get(file) ?? read(file));
    for (const [file, content] of changed) files.set(file, content);
  }
  return files;
}

export function nameOfCommit({ id, message, effects: [effect] }: BranchCommit): string {
  if (!effect) return `${shortId(id)} (${oneLine(message.split('\n')[0] ?? '', 60)})`;
  const name = `${effect.revision === undefined ? '' : 'a revision of '}${oneLine(effect.id)}`;
  return effect.done ? name : `the revert of ${name}`;
}

export function namesOfCommits(commits: BranchCommit[]): string {
  const more = commits.length - NAMES_SHOWN;
  return commits.slice(0, NAMES_SHOWN).map(nameOfCommit).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
