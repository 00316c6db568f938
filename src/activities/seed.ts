import type { StorySeed } from '../domain/protocol.ts';
import type { Story } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import { masked } from './step.ts';

/** As much of a story as goes into Temporal's history. */
export function seedOf({ id, title, dependsOn, priority, paths, repository }: Story): StorySeed {
  return { id, title: oneLine(masked(title), 60), dependsOn, priority, paths, repository };
}
