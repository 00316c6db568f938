// Follows each story through the runs, from its first step to what became of it after it had landed.
import type { RunFigures, StoryFigures, StoryOutcome } from '../../evidence/run-figures.ts';
import type { LandedStory } from '../../repository/git/types.ts';

/** A story that is built again after it has landed, as it is after a revert, has a second record. */
export type StoryRecord = Omit<StoryFigures, 'work'> & NonNullable<StoryFigures['work']>;

export interface StoryCounts extends Record<StoryOutcome, number> {
  total: number;
  /** These three are among those that landed. */
  firstAttempt: number;
  revised: number;
  reverted: number;
}

/** `runs` are of one branch, oldest first. `landed` is what git says, which alone knows of a plain `git revert`. */
export function storyRecords(runs: RunFigures[], landed: LandedStory[]): StoryRecord[] {
  const byId = new Map<string, StoryRecord[]>();
  const recordsOf = ({ id, backlog }: Pick<StoryFigures, 'id' | 'backlog'>): StoryRecord[] =>
    (byId.get(id) ?? []).filter((record) => !backlog || !record.backlog || record.backlog === backlog);
  const landingOf = (story: Pick<StoryFigures, 'id' | 'backlog'>): StoryRecord | undefined =>
    recordsOf(story).findLast(({ outcome }) => outcome === 'landed');

  for (const { id, backlog, work, revised, reverted } of runs.flatMap(({ stories }) => stories)) {
    const last = recordsOf({ id, backlog }).at(-1);
    if (work && last && last.outcome !== 'landed') {
      last.outcome = work.outcome;
      last.attempts += work.attempts;
      last.by = [...last.by, ...work.by];
    } else if (work) {
      byId.set(id, [...(byId.get(id) ?? []), { id, backlog, ...work, revised: false, reverted: false }]);
    }
    const landing = landingOf({ id, backlog });
    if (!landing) continue;
    landing.revised ||= revised;
    landing.reverted ||= reverted;
  }
  // Git lists a story once for each of its texts, and the last is the one that landed last.
  for (const story of new Map(landed.map((each) => [`${each.backlog}\0${each.id}`, each])).values()) {
    const landing = story.reverted && landingOf(story);
    if (landing) landing.reverted = true;
  }
  return [...byId.values()].flat();
}

export function countStories(records: StoryRecord[]): StoryCounts {
  const ended = (outcome: StoryOutcome): StoryRecord[] => records.filter((each) => each.outcome === outcome);
  const landed = ended('landed');
  return {
    total: records.length,
    landed: landed.length,
    parked: ended('parked').length,
    skipped: ended('skipped').length,
    unfinished: ended('unfinished').length,
    firstAttempt: landed.filter(({ attempts }) => attempts === 1).length,
    revised: landed.filter(({ revised }) => revised).length,
    reverted: landed.filter(({ reverted }) => reverted).length,
  };
}
