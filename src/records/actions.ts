import { z } from 'zod';
import type { Rules } from '../domain/rules.ts';
import { actionAsk } from '../domain/run/asks.ts';
import { askView } from '../domain/run/view.ts';
import { oneLine } from '../domain/text.ts';
import type { Ask } from '../domain/view.ts';
import type { Records } from '../git/repository.ts';
import { digest } from '../home/files.ts';
import type { Project } from '../home/layout.ts';
import { openSite } from '../site/site.ts';
import { listRecord, withNew } from './json-record.ts';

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

export async function openActions(project: Project, rules: Rules): Promise<Ask[]> {
  const { repository } = await openSite(project, rules);
  return (await actions.read(repository.records)).map(actionAsk).map(askView);
}

export async function confirmAction(project: Project, rules: Rules, id: string): Promise<void> {
  const { repository } = await openSite(project, rules);
  await actions.update(repository.records, `Confirm ${oneLine(id)}`, (known) =>
    known.filter((action) => action.id !== id),
  );
}
