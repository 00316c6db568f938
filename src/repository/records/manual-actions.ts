import * as z from 'zod';
import { oneLine } from '../../domain/text.ts';
import { digest } from '../../system/files.ts';
import type { Records } from '../git/types.ts';
import { listRecord, withNew } from './json-list.ts';

const actionSchema = z.object({ id: z.string(), story: z.string(), text: z.string(), raisedAt: z.number() });
export type Action = z.infer<typeof actionSchema>;

/** What only a person can do, until someone confirms that it is done. */
export const actions = listRecord('actions.json', actionSchema);

export async function addActions(
  records: Records,
  story: { id: string; hash: string },
  texts: string[],
): Promise<Action[]> {
  const added = texts.map((text) => ({
    id: `do-${digest(`${story.id} ${story.hash} ${text}`, 6)}`,
    story: story.id,
    text: oneLine(text, 1000),
    raisedAt: Date.now(),
  }));
  await actions.update(records, `List what a person must do for ${oneLine(story.id)}`, (known) =>
    withNew(known, added),
  );
  return added;
}

export async function confirmAction(records: Records, id: string): Promise<void> {
  await actions.update(records, `Confirm ${oneLine(id)}`, (known) =>
    known.filter((action) => action.id !== id),
  );
}
