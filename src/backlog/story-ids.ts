// Ids and hashes go into commits' trailers, so they depend on nothing but the story's own words.
import { newStory, type Story } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import { digest } from '../system/files.ts';
import type { Notes } from './reader-types.ts';

type StoryFields = Pick<Story, 'id' | 'title'> & Partial<Omit<Story, 'hash'>>;

const MAX_TITLE_LENGTH = 200;
const BOX_MARK = /\[[ xX~/?!>-]?\]/g;

/** A story whose hash covers its title, body and criteria, without their boxes' marks or their layout. */
export function storyWithHash(notes: Notes, fields: StoryFields): Story {
  const { title, body = '', criteria = [], dependsOn = [] } = fields;
  const words = [title, body, ...criteria.flatMap(({ text, check }) => [text, check ?? ''])];
  notes.count('stories');
  notes.count('open stories', fields.status?.state === 'open' ? 1 : 0);
  notes.count(
    'characters in its stories',
    words.reduce((sum, { length }) => sum + length, 0),
  );
  notes.count('dependencies', dependsOn.length);
  return newStory({
    ...fields,
    // An accent may be saved as part of its letter in one place, and apart from it in another.
    id: oneLine(fields.id).normalize(),
    dependsOn: dependsOn.map((id) => id.normalize()),
    title: oneLine(title, MAX_TITLE_LENGTH) || oneLine(fields.id),
    hash: digest(words.join('\n').replace(BOX_MARK, '').replace(/\s+/g, ' ').trim().normalize()),
  });
}

/** An id for an item that has none: its first words, and a digest of where it stands and what it says. */
export function idFromText(text: string, headings: string[] = []): string {
  const words = [...headings, text].map((part) => slugOf(part, Infinity)).join('/');
  return [slugOf(text, 24), digest(words, 6)].filter(Boolean).join('-');
}

/** Whole words in any script, joined by dashes, up to `length` characters. */
export function slugOf(text: string, length = 40): string {
  const slug = (
    text
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
  ).join('-');
  if (slug.length <= length) return slug;
  const lastDash = slug.lastIndexOf('-', length);
  return lastDash > 0 ? slug.slice(0, lastDash) : slug.slice(0, length).replace(/\p{Cs}$/u, '');
}

/** Gives back each id as it is the first time, and as `id~2`, `id~3` when it comes again. */
export function occurrences(): (id: string) => string {
  const seen = new Map<string, number>();
  return (id) => {
    let unique = id;
    for (let times = seen.get(id) ?? 0; seen.has(unique); seen.set(id, times)) unique = `${id}~${++times}`;
    seen.set(unique, 1);
    return unique;
  };
}
