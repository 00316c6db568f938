import { digest } from '../../system/files.ts';
import { type StoryKey, trailerKey } from '../git/commit-message.ts';

/** What makes a story the same story: its three trailers. */
export function storyKey(story: StoryKey): string {
  return digest(trailerKey(story), 12);
}
