// Finds the commits of an integration branch that the base took in under another id: by a rebase, a
// cherry-pick or a squash. What is found goes on record, since the branch then forgets those commits.
import * as z from 'zod';
import {
  blobsOf,
  containedPrefixes,
  contains,
  type Delta,
  deltaOf,
  patchesOf,
  subtract,
  touches,
} from './changed-lines.ts';
import { landingKey, marksIn, reversalsIn } from './commit-message.ts';
import { DIFF } from './diff.ts';
import { gitList, lines, literalPathspecs } from './git.ts';
import { commitIds, log, type LoggedCommit } from './log.ts';
import type { BranchCommit } from './replay.ts';
import { type AcceptedCommits, traceEffects } from './trace-landings.ts';
import type { LandingHistory } from './types.ts';
import { withdrawnAmong } from './withdrawn-stories.ts';

interface Search {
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
  revision: z.string().optional(),
  reversal: z.boolean().optional(),
});
const acceptedSchema = z.record(
  z.string(),
  z.array(
    z.object({ commit: z.string(), effects: z.array(effectSchema), withdrawn: z.boolean().optional() }),
  ),
);

/** All that is on record, after a search of what the base has gained since it parted from the tip. */
export async function findAcceptedCommits(
  repository: LandingHistory,
  search: Search,
): Promise<AcceptedCommits> {
  const { clone, records } = repository;
  const { tip, base, statusFiles } = search;
  const acceptedCommits = parse(await records.read(RECORD));
  const gained = await log(clone.inBoth, [base, `^${tip}`], ['--no-merges']);
  if (gained.length === 0) return acceptedCommits;

  const own = await log(clone.inBoth, [tip, `^${base}`], ['--no-merges']);
  const taken = acceptedIn(acceptedCommits, commitIds(gained));
  const open = own.filter(({ id }) => !taken.has(id));
  if (open.length === 0) return acceptedCommits;

  // A commit on record is not matched again: a story that was reverted and landed again is not the one that it took.
  // But the record is of no use once a replay on an older base has given the branch's commits new ids.
  const ownIds = new Set(commitIds(own));
  const unrecorded = gained.filter(
    ({ id }) => !acceptedCommits[id]?.some(({ commit }) => ownIds.has(commit)),
  );
  const found = await match(repository, search, open, unrecorded);
  if (found.size === 0) return acceptedCommits;
  const effectsOf = await traceEffects(clone.inBoth, own, acceptedCommits);
  const added: AcceptedCommits = {};
  for (const [baseCommit, commits] of found) {
    added[baseCommit] = [];
    for (const commit of commits) added[baseCommit].push({ commit, effects: await effectsOf(commit) });
  }
  // Withdrawn stories go on record too, so that the branch can forget them while later runs still know why they went.
  const held = acceptedIn(added, found.keys());
  const left: BranchCommit[] = [];
  for (const commit of open)
    if (!held.has(commit.id)) left.push({ ...commit, effects: await effectsOf(commit.id) });
  const withdrawn = await withdrawnAmong(clone.inUser, left, statusFiles);
  Object.values(added)[0]?.push(
    ...withdrawn.map(({ id, effects }) => ({ commit: id, effects, withdrawn: true })),
  );
  await records.update(
    RECORD,
    'Note what the base took in',
    (text) => `${JSON.stringify({ ...parse(text), ...added }, null, 1)}\n`,
  );
  return { ...acceptedCommits, ...added };
}

export function acceptedIn(acceptedCommits: AcceptedCommits, commits: Iterable<string>): Set<string> {
  return new Set([...commits].flatMap((id) => acceptedCommits[id] ?? []).map(({ commit }) => commit));
}

async function match(
  { clone }: LandingHistory,
  search: Search,
  own: LoggedCommit[],
  gained: LoggedCommit[],
): Promise<Map<string, string[]>> {
  // In the user's repository, since a partial clone can fetch the contents that it lacks.
  const where = clone.inUser;
  const ids = commitIds(own);
  const paths = await gitList([...DIFF, '--name-only', '--no-commit-id', '-z', '--stdin'], {
    ...where,
    input: lines(ids),
  });
  const pathspecs = literalPathspecs([...new Set(paths)].filter((path) => !path.includes('\n')));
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
  for (const baseCommit of gained.map(compared)) {
    const held = heldBy(baseCommit, open);
    const heldInOrder = open.filter((each) => held.has(each)).map(({ commit }) => commit.id);
    if (held.size > 0) found.set(baseCommit.commit.id, heldInOrder);
    open = open.filter((each) => !held.has(each));
  }
  return found;
}

/** Whatever a commit is found to hold is taken off its delta, so that no line counts for two stories. */
function heldBy(baseCommit: Compared, open: Compared[]): Set<Compared> {
  const held = new Set<Compared>();
  const rest = (): Compared[] => open.filter((each) => !held.has(each));
  function take(each: Compared): void {
    held.add(each);
    subtract(baseCommit.code, each.code);
  }

  const hasRevert = marksIn(baseCommit.commit.message).some(({ done }) => !done);
  for (const claim of baseCommit.claims) {
    const named = rest().filter(({ claims }) => claims[0] === claim);
    // Of a story that landed more than once, `accept` brings the last landing and no revert.
    const meant = hasRevert
      ? named[0]
      : (named.findLast(({ code }) => contains(baseCommit.code, code)) ?? named.at(-1));
    if (meant) take(meant);
  }
  if (baseCommit.code.size === 0) return held;

  // A squash holds the branch up to some commit, though later stories may have rewritten earlier ones.
  const unnamed = rest();
  const deltas = unnamed.map(({ code }) => code);
  const contained = containedPrefixes(baseCommit.code, deltas);
  const last = unnamed.findLastIndex(({ code }, index) => contained[index] && code.size > 0);
  unnamed.slice(0, last + 1).forEach(take);
  for (const each of rest()) if (each.code.size > 0 && contains(baseCommit.code, each.code)) take(each);
  if (held.size === 0) return held;

  // A squash that was edited before it was committed still shows by its ticks how far it reaches.
  const reach = open.findLastIndex(
    ({ ticks }) => ticks.length > 0 && ticks.every((file) => baseCommit.ticks.includes(file)),
  );
  const squashed = open.slice(0, reach + 1);
  if ([...held].every((each) => squashed.includes(each))) for (const each of squashed) held.add(each);
  return held;
}

/** What a message says that the commit does, in a form that outlasts a rebase or a squash. */
function claimsOf({ message }: LoggedCommit): string[] {
  const marks = marksIn(message).map((mark) => `${String(mark.done)} ${landingKey(mark)}`);
  return [...marks, ...reversalsIn(message).map(({ commit }) => commit)];
}

function parse(text: string | undefined): AcceptedCommits {
  return acceptedSchema.parse(JSON.parse(text ?? '{}'));
}
