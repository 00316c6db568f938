// A story and its revisions are one in a report, whichever runs did the work.
import type { Story } from '../../domain/story.ts';
import type { WorkInRun } from '../../evidence/past-work.ts';
import { type StepsByRevision, stepsByStory, type StoredStep } from '../../evidence/steps.ts';
import { trailerKey } from '../../repository/git/commit-message.ts';
import { isUnaccepted, type LandedWork, type StandingStory } from '../landed/standing-stories.ts';
import type { Status } from '../runs/read-status.ts';

/** The work on a story itself, or on one revision of it. */
export interface WorkAccount {
  /** The run that did it, if this home knows of one. */
  epoch: string | undefined;
  /** With the criteria that this work was judged by. */
  story: Story | undefined;
  steps: StoredStep[];
  /** Set if it has landed. */
  commit: string | undefined;
}

export interface RevisionAccount extends WorkAccount {
  id: string;
  /** Undefined if the records do not have it, as in a fresh clone. */
  text: string | undefined;
  state: 'landed' | 'reverted' | 'not landed';
  accepted: boolean;
}

export interface StoryAccount extends WorkAccount {
  id: string;
  title: string;
  /** Set if this is the landing that stands today: its `trailerKey`. */
  landing: string | undefined;
  revisions: RevisionAccount[];
}

/** The stories that this run worked on, and then the others that are not yet accepted. */
export async function readAccounts(
  status: Status,
  steps: StoredStep[],
  work: LandedWork,
): Promise<StoryAccount[]> {
  const byStory = stepsByStory(steps);
  const standing = new Map(work.standing.map((story) => [trailerKey(story), story]));
  const accounts: StoryAccount[] = [];
  for (const { id } of status.view.stories) {
    const own = byStory.get(id);
    if (own) accounts.push(await accountOfRow(status, id, own, work, standing));
  }
  const told = new Set(accounts.map(({ landing }) => landing));
  const titles = new Map(work.outstanding.unaccepted.map((story) => [trailerKey(story), story.title]));
  for (const [key, landed] of standing)
    if (isUnaccepted(landed) && !told.has(key))
      accounts.push({ ...(await accountOfLanding(landed, work)), title: titles.get(key) ?? landed.id });
  return accounts;
}

/** A run that only revised the story, or did nothing to it, tells of the landing that stands. */
export async function accountOfRow(
  { view, stories }: Status,
  id: string,
  steps: StepsByRevision,
  work: LandedWork,
  standing = new Map(work.standing.map((story) => [trailerKey(story), story])),
): Promise<StoryAccount> {
  const written = stories.get(id);
  const landed = written && standing.get(trailerKey(written));
  const revised = [...steps.keys()].filter((revision) => revision !== undefined);
  const title = written?.title ?? id;
  const account = landed && (await accountOfLanding(landed, work, revised));
  if (account && (account.epoch === view.epoch || !steps.has(undefined))) return { ...account, title };

  const story = written?.unrevised ?? written;
  const commit = view.stories.find((row) => row.id === id)?.commit;
  const revisions = revised.map((revision) => {
    const done = written && { view, story: written, steps: steps.get(revision) ?? [] };
    return revisionAccount(revision, done, [], work);
  });
  const own = { epoch: view.epoch, story, steps: steps.get(undefined) ?? [], commit };
  return { id, title, landing: undefined, ...own, revisions };
}

/** Whichever runs took them. */
export function stepsOfAccounts(accounts: StoryAccount[]): StoredStep[] {
  return accounts.flatMap((account) => [account, ...account.revisions]).flatMap(({ steps }) => steps);
}

async function accountOfLanding(
  landed: StandingStory,
  work: LandedWork,
  alsoRevised: string[] = [],
): Promise<Omit<StoryAccount, 'title'>> {
  const landing = trailerKey(landed);
  const requested = work.requested.filter(({ story }) => trailerKey(story) === landing);
  const ids = new Set([...[...landed.revisions, ...requested].map(({ id }) => id), ...alsoRevised]);
  const revisions: RevisionAccount[] = [];
  for (const id of ids) {
    const before = revisions.filter(({ state }) => state === 'landed');
    const account = revisionAccount(id, await work.past.workOn(landed, id), before, work);
    // Those that went with an earlier landing of the story say nothing about this one.
    if (account.state !== 'reverted' || alsoRevised.includes(id)) revisions.push(account);
  }
  const { view, story, steps = [] } = (await work.past.workOn(landed, undefined)) ?? {};
  return {
    id: landed.id,
    landing,
    epoch: view?.epoch,
    story: story?.unrevised ?? story,
    steps,
    commit: landed.commit,
    revisions,
  };
}

/** A run's file for a story holds only its last revision, so the criteria of the others are put together again. */
function revisionAccount(
  id: string,
  done: WorkInRun | undefined,
  before: RevisionAccount[],
  { words, revisions }: LandedWork,
): RevisionAccount {
  const filed = done?.story.revision?.id === id ? done.story : undefined;
  const text = filed?.revision?.text ?? words.get(id);
  const added = [...before, { text }].map((each) => ({ text: each.text ?? 'The revision' }));
  const plain = done?.story.unrevised ?? done?.story;
  const made = revisions.get(id);
  return {
    id,
    text,
    state: !made ? 'not landed' : made.reverted ? 'reverted' : 'landed',
    accepted: made?.accepted ?? false,
    epoch: done?.view.epoch,
    story: filed ?? (plain && { ...plain, criteria: [...plain.criteria, ...added] }),
    steps: done?.steps ?? [],
    commit: made?.commit,
  };
}
