import type * as z from 'zod';
import type { Records } from '../git/types.ts';

/** A list that lasts across runs, as one JSON file in the records. */
export interface ListRecord<Item> {
  read(records: Records): Promise<Item[]>;
  update(records: Records, message: string, edit: (items: Item[]) => Item[]): Promise<void>;
}

export function listRecord<Item>(path: string, schema: z.ZodType<Item>): ListRecord<Item> {
  const parse = (text: string | undefined): Item[] => {
    try {
      return text === undefined ? [] : schema.array().parse(JSON.parse(text));
    } catch {
      throw new Error(
        `${path} in refs/tidemill/records is damaged. Move that ref back to an earlier commit.`,
      );
    }
  };
  // One item a line keeps the ref's history readable.
  const write = (items: Item[]): string => `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]\n`;
  return {
    read: async (records) => parse(await records.read(path)),
    update: (records, message, edit) => records.update(path, message, (text) => write(edit(parse(text)))),
  };
}

/** Adds those whose id is new, so that adding the same again changes nothing. */
export function withNew<Item extends { id: string }>(items: Item[], additions: Item[]): Item[] {
  const ids = new Set(items.map(({ id }) => id));
  return [...items, ...additions.filter(({ id }) => !ids.has(id) && ids.add(id))];
}
