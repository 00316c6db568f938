import type { Story } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import type { StoryOutline } from '../domain/workflow-messages.ts';
import { masked } from './step.ts';

/** As much of a story as goes into Temporal's history. */
export function outlineOf({ id, title, dependsOn, priority, paths, repository }: Story): StoryOutline {
  return { id, title: oneLine(masked(title), 60), dependsOn, priority, paths, repository };
}
