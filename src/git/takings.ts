// Finds the commits of an integration branch that the base took in under another id: by a rebase, a
// cherry-pick or a squash. What is found goes on record, since the branch then forgets those commits.
import { z } from 'zod';
import {
  blobsOf,
  containedRuns,
  contains,
  deltaOf,
  patchesOf,
  subtract,
  touches,
  type Delta,
} from './delta.ts';
import { DIFF } from './diff.ts';
import { gitList, lines } from './git.ts';
import { log, type LoggedCommit } from './log.ts';
import { traceEffects, type Takings } from './marks.ts';
import { keyOf, marksIn, reversalsIn } from './message.ts';
import type { Store } from './store.ts';

export interface Search {
  tip: string;
  base: string;
  statusFiles: string[];
}

interface Compared {
  commit: LoggedCommit;
  claims: string[];
  code: Delta;
  /** The status files that it changes, each with its content's id afterwards. */
  ticks: string[];
}

const RECORD = 'accepted.json';

const effectSchema = z.object({
  id: z.string(),
  backlog: z.string(),
  hash: z.string(),
  done: z.boolean(),
  commit: z.string(),
  text: z.string(),
});
const takingsSchema = z.record(
  z.string(),
  z.array(z.object({ commit: z.string(), effects: z.array(effectSchema) })),
);

/** All that is on record, after a search of what the base has gained since it parted from the tip. */
export async function findTakings(store: Store, search: Search): Promise<Takings> {
  const { clone, records } = store;
  const { tip, base } = search;
  const takings = parse(await records.read(RECORD));
  const gained = await log(clone.inBoth, [base, `^${tip}`], ['--no-merges']);
  if (gained.length === 0) return takings;

  const own = await log(clone.inBoth, [tip, `^${base}`], ['--no-merges']);
  const taken = takenBy(
    takings,
    gained.map(({ id }) => id),
  );
  const open = own.filter(({ id }) => !taken.has(id));
  if (open.length === 0) return takings;

  // A commit on record is spent: a story that was reverted and landed again is not the one that it took.
  const found = await match(
    store,
    search,
    open,
    gained.filter(({ id }) => !(id in takings)),
  );
  if (found.size === 0) return takings;
  const effectsOf = await traceEffects(clone.inBoth, own, takings);
  const added: Takings = {};
  for (const [taker, commits] of found) {
    added[taker] = [];
    for (const commit of commits) added[taker].push({ commit, effects: await effectsOf(commit) });
  }
  await records.update(
    RECORD,
    'Note what the base took in',
    (text) => `${JSON.stringify({ ...parse(text), ...added }, null, 1)}\n`,
  );
  return { ...takings, ...added };
}

export function takenBy(takings: Takings, commits: Iterable<string>): Set<string> {
  return new Set([...commits].flatMap((id) => takings[id] ?? []).map(({ commit }) => commit));
}

async function match(
  { clone }: Store,
  search: Search,
  own: LoggedCommit[],
  gained: LoggedCommit[],
): Promise<Map<string, string[]>> {
  // In the user's repository, since a partial clone can fetch the contents that it lacks.
  const where = clone.inUser;
  const ids = own.map(({ id }) => id);
  const paths = await gitList([...DIFF, '--name-only', '--no-commit-id', '-z', '--stdin'], {
    ...where,
    input: lines(ids),
  });
  const pathspecs = [...new Set(paths)]
    .filter((path) => !path.includes('\n'))
    .map((path) => `:(literal)${path}`);
  const related = await gitList(['rev-list', '--full-history', '--no-merges', '--stdin'], {
    ...where,
    input: lines([search.base, `^${search.tip}`, '--', ...pathspecs]),
  });
  const patches = await patchesOf(where, [...ids, ...related]);
  const backlogs = own.flatMap(({ message }) => marksIn(message)).map(({ backlog }) => backlog);
  const statusFiles = [...new Set([...search.statusFiles, ...backlogs])];

  function compared(commit: LoggedCommit): Compared {
    const files = patches.get(commit.id) ?? [];
    return {
      commit,
      claims: claimsOf(commit),
      code: deltaOf(files.filter((file) => !touches(file, statusFiles))),
      ticks: files
        .filter((file) => touches(file, statusFiles))
        .map((file) => `${file.header} ${blobsOf(file).after}`),
    };
  }

  const found = new Map<string, string[]>();
  let open = own.map(compared);
  for (const taker of gained.map(compared)) {
    const held = heldBy(taker, open);
    if (held.size > 0)
      found.set(
        taker.commit.id,
        open.filter((each) => held.has(each)).map(({ commit }) => commit.id),
      );
    open = open.filter((each) => !held.has(each));
  }
  return found;
}

/** Whatever a commit is found to hold is taken off its delta, so that no line counts for two stories. */
function heldBy(taker: Compared, open: Compared[]): Set<Compared> {
  const held = new Set<Compared>();
  const rest = (): Compared[] => open.filter((each) => !held.has(each));
  function take(each: Compared): void {
    held.add(each);
    subtract(taker.code, each.code);
  }

  for (const claim of taker.claims) {
    const named = rest().find(({ claims }) => claims[0] === claim);
    if (named) take(named);
  }
  if (taker.code.size === 0) return held;

  // A squash holds the branch up to some commit, though later stories may have rewritten earlier ones.
  const unnamed = rest();
  const runs = containedRuns(
    taker.code,
    unnamed.map(({ code }) => code),
  );
  const last = unnamed.findLastIndex(({ code }, index) => runs[index] && code.size > 0);
  unnamed.slice(0, last + 1).forEach(take);
  for (const each of rest()) if (each.code.size > 0 && contains(taker.code, each.code)) take(each);
  if (held.size === 0) return held;

  // A squash that was edited before it was committed still shows by its ticks how far it reaches.
  const reach = open.findLastIndex(
    ({ ticks }) => ticks.length > 0 && ticks.every((file) => taker.ticks.includes(file)),
  );
  const squashed = open.slice(0, reach + 1);
  if ([...held].every((each) => squashed.includes(each))) for (const each of squashed) held.add(each);
  return held;
}

/** What a message says that the commit does, in a form that outlasts a rebase or a squash. */
function claimsOf({ message }: LoggedCommit): string[] {
  const marks = marksIn(message).map((mark) => `${String(mark.done)} ${keyOf(mark)}`);
  return [...marks, ...reversalsIn(message).map(({ commit }) => commit)];
}

function parse(text: string | undefined): Takings {
  return takingsSchema.parse(JSON.parse(text ?? '{}'));
}
