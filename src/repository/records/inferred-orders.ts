import * as z from 'zod';
import type { Backlog } from '../../domain/story.ts';
import { clip } from '../../domain/text.ts';
import { digest } from '../../system/files.ts';
import type { Records } from '../git/types.ts';
import { listRecord } from './json-list.ts';

const placeSchema = z.object({ id: z.string(), dependsOn: z.array(z.string()), paths: z.array(z.string()) });
export type InferredOrder = z.infer<typeof placeSchema>[];

const orders = listRecord(
  'orders.json',
  z.object({ backlog: z.string(), content: z.string(), order: z.array(placeSchema) }),
);

/** The order that an agent proposed for this backlog, while its stories read the same. Ticks do not count. */
export async function inferredOrder(records: Records, backlog: Backlog): Promise<InferredOrder | undefined> {
  const kept = (await orders.read(records)).find((entry) => entry.backlog === backlog.path);
  return kept?.content === contentOf(backlog) ? kept.order : undefined;
}

export function keepOrder(records: Records, backlog: Backlog, order: InferredOrder): Promise<void> {
  return orders.update(records, 'Keep the inferred order', (known) => [
    ...known.filter((entry) => entry.backlog !== backlog.path),
    { backlog: backlog.path, content: contentOf(backlog), order },
  ]);
}

export function describeOrder(order: InferredOrder): string {
  const edges = order
    .filter(({ dependsOn }) => dependsOn.length > 0)
    .map(({ id, dependsOn }) => `${id} after ${dependsOn.join(', ')}`);
  return clip(`Inferred order: ${edges.join('; ') || 'the stories are independent'}.`, 1000);
}

function contentOf({ stories }: Backlog): string {
  return digest(stories.map(({ id, hash }) => `${id} ${hash}`).join('\n'));
}
