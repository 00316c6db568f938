import { z } from 'zod';
import type { FiledStory } from '../domain/story.ts';
import { digest } from '../home/files.ts';
import { listRecord } from './json-record.ts';

/** The stories that a wave's review has covered, so that a later run reviews the rest and nothing twice. */
export const reviewed = listRecord('reviewed.json', z.string());

/** What makes a story the same story: its three trailers. */
export function storyKey({ backlog, id, hash }: Pick<FiledStory, 'backlog' | 'id' | 'hash'>): string {
  return digest([backlog, id, hash].join('\0'), 12);
}
