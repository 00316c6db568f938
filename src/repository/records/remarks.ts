import * as z from 'zod';
import type { FiledStory } from '../../domain/story.ts';
import type { Records } from '../git/types.ts';
import { listRecord } from './json-list.ts';

export const REMARKS_FILE = 'remarks.json';
const MOST_STORIES = 500;

const remarksSchema = z.object({
  id: z.string(),
  backlog: z.string(),
  hash: z.string(),
  title: z.string(),
  /** Answers, guidance, waivers and revisions, oldest first. */
  said: z.array(z.string()),
  /** The files that the story has changed, while it is landed. */
  files: z.array(z.string()),
});

/** What people have said about one story. */
export type Remarks = z.infer<typeof remarksSchema>;

/** The most recently changed last. */
export const remarks = listRecord(REMARKS_FILE, remarksSchema);

export async function remarksOn(records: Records, story: FiledStory): Promise<Remarks | undefined> {
  return (await remarks.read(records)).find((entry) => isAbout(entry, story));
}

export function updateRemarks(
  records: Records,
  story: FiledStory,
  edit: (known: Remarks) => Partial<Remarks>,
): Promise<void> {
  const { id, backlog, hash, title } = story;
  return remarks.update(records, `Keep what was said about ${id}`, (entries) => {
    const known = {
      said: [],
      files: [],
      ...entries.find((entry) => isAbout(entry, story)),
      id,
      backlog,
      hash,
      title,
    };
    return [...entries.filter((entry) => !isAbout(entry, story)), { ...known, ...edit(known) }].slice(
      -MOST_STORIES,
    );
  });
}

/** An answer still holds after an edit of the story's text, but not once its id and title stand for other work. */
export function isAbout({ id, backlog, hash, title }: Remarks, story: FiledStory): boolean {
  return id === story.id && backlog === story.backlog && (hash === story.hash || title === story.title);
}
