// A revision may only be replayed where its story stands. The base may have reverted that, or lost it.
import { listLanded } from './landed-stories.ts';
import { Landings } from './landings.ts';
import type { BranchCommit } from './replay.ts';
import type { StoryEffect } from './trace-landings.ts';
import type { Repository } from './types.ts';

/** What stands in the base, as far as these commits need to know. Reading that goes through its whole history. */
export async function landingsBefore(
  repository: Repository,
  base: string,
  commits: BranchCommit[],
): Promise<Landings> {
  const hasRevision = commits.some(({ effects }) => effects.some(({ revision }) => revision !== undefined));
  return new Landings(hasRevision ? await listLanded(repository, base, base) : []);
}

export function revisionWithoutStory({ effects }: BranchCommit, landings: Landings): StoryEffect | undefined {
  // A commit that brings a story back names the story before its revisions.
  const [first] = effects;
  return first?.revision !== undefined && !landings.holds(first) ? first : undefined;
}
