import * as z from 'zod';
import { digest } from '../../system/files.ts';
import { type StoryKey, trailerKey } from '../git/commit-message.ts';
import { listRecord } from './json-list.ts';

/** The stories that a wave's review has covered, so that a later run reviews the rest and nothing twice. */
export const reviewed = listRecord('reviewed.json', z.string());

/** What makes a story the same story: its three trailers. */
export function storyKey(story: StoryKey): string {
  return digest(trailerKey(story), 12);
}
