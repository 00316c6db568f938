import { type StoryKey, trailerKey } from './commit-message.ts';
import type { StoryEffect } from './trace-landings.ts';
import type { LandedRevision, LandedStory } from './types.ts';

/** Where stories and their revisions stand, as a history is gone through from its oldest commit. */
export class Landings {
  private readonly stories: Map<string, LandedStory>;
  /** By story: the revisions that its last revert took along, and that reverting the revert brings back. */
  private readonly takenAlong = new Map<string, LandedRevision[]>();

  constructor(stories: LandedStory[] = []) {
    this.stories = new Map(stories.map((story) => [trailerKey(story), story]));
  }

  apply(effect: StoryEffect, inBase = false): void {
    const story = this.stories.get(trailerKey(effect));
    if (effect.revision !== undefined) {
      if (story) revise(story, effect.revision, effect, inBase);
    } else if (effect.done) this.land(story, effect, inBase);
    else if (story) this.revert(story, effect, inBase);
  }

  holds(story: StoryKey): boolean {
    const landed = this.stories.get(trailerKey(story));
    return landed !== undefined && !landed.reverted;
  }

  list(): LandedStory[] {
    return [...this.stories.values()];
  }

  private land(before: LandedStory | undefined, effect: StoryEffect, inBase: boolean): void {
    const { id, backlog, hash, reversal } = effect;
    const key = trailerKey(effect);
    if (reversal) for (const revision of this.takenAlong.get(key) ?? []) revision.reverted = false;
    this.takenAlong.delete(key);
    this.stories.delete(key);
    this.stories.set(key, {
      id,
      backlog,
      hash,
      commit: reversal && before ? before.commit : effect.commit,
      accepted: inBase || (before?.accepted === true && !before.reverted),
      revisions: before?.revisions ?? [],
    });
  }

  private revert(story: LandedStory, { text }: StoryEffect, inBase: boolean): void {
    const standing = story.revisions.filter(({ reverted }) => !reverted);
    if (!story.reverted) this.takenAlong.set(trailerKey(story), standing);
    for (const revision of standing) revision.reverted = true;
    story.reverted = { text, accepted: inBase };
  }
}

function revise(story: LandedStory, id: string, { done, commit }: StoryEffect, inBase: boolean): void {
  const before = story.revisions.find((revision) => revision.id === id);
  const reverted = !done || story.reverted !== undefined;
  const accepted = inBase || (before?.accepted === true && !before.reverted);
  if (before) Object.assign(before, done ? { commit, accepted, reverted } : { reverted });
  else if (done) story.revisions.push({ id, commit, accepted, reverted });
}
