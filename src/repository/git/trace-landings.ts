import { type Mark, marksIn, reasonIn, type Reversal, reversalsIn } from './commit-message.ts';
import type { GitOptions } from './git.ts';
import { log, type LoggedCommit, lookUp } from './log.ts';

/** A mark, with the commit that has the story's change and, for a revert, the person's reason. */
export interface StoryEffect extends Mark {
  commit: string;
  text: string;
  /** Set if it comes of reverting another commit, so that with `done` it brings back what was there before. */
  reversal?: boolean;
}

export interface AcceptedCommit {
  commit: string;
  effects: StoryEffect[];
  /** Set if the base did without it, since it is part of a story that was reverted before the base took it. */
  withdrawn?: boolean;
}

/** By a commit of the base: the commits of an integration branch that it took in, oldest first. */
export type AcceptedCommits = Record<string, AcceptedCommit[]>;

export type EffectsOf = (commit: string) => Promise<StoryEffect[]>;

export const MARKED = ['--fixed-strings', '--grep=Tidemill-Hash: ', '--grep=This reverts commit '];

/** Tells what each of these commits does to stories. A revert undoes whatever the commit that it names did. */
export async function traceEffects(
  where: GitOptions,
  commits: LoggedCommit[],
  acceptedCommits: AcceptedCommits,
): Promise<EffectsOf> {
  const known = new Map(commits.map((commit) => [commit.id, commit]));
  // A revert can name a commit from before a replay, which can be a revert itself.
  for (let found = commits; found.length > 0;) {
    const named = found.flatMap(({ message }) => reversalsIn(message)).map(({ commit }) => commit);
    const unknown = named.filter((id) => !known.has(id));
    found = (await lookUp(where, unknown)).filter(({ id }) => !known.has(id));
    for (const commit of found) known.set(commit.id, commit);
  }

  async function undone({ commit, mainline }: Reversal): Promise<StoryEffect[]> {
    const id = known.has(commit) ? commit : [...known.keys()].find((each) => each.startsWith(commit));
    if (id === undefined) return [];
    const merged = mainline ? await log(where, [id, `^${mainline}`], ['--ignore-missing']) : [{ id }];
    const effects: StoryEffect[] = [];
    for (const each of merged) effects.push(...(await effectsOf(each.id)));
    return effects.reverse();
  }

  async function effectsOf(id: string): Promise<StoryEffect[]> {
    const message = known.get(id)?.message ?? '';
    const marks = marksIn(message);
    const taken = (acceptedCommits[id] ?? []).flatMap(({ effects, withdrawn }) => (withdrawn ? [] : effects));
    const text = reasonIn(message);
    const own = marks.map((mark) => ({ ...mark, commit: id, text: mark.done ? '' : text }));
    if (own.length === 1 && taken.length <= 1) return own;
    if (taken.length > 0) return [...own, ...taken];

    for (const reversal of marks.some(({ done }) => !done) ? [] : reversalsIn(message))
      own.push(
        ...(await undone(reversal)).map((effect) => ({
          ...effect,
          done: !effect.done,
          text,
          reversal: true,
        })),
      );
    return own;
  }

  return effectsOf;
}
