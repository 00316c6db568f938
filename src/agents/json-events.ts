import type { Readable } from 'node:stream';
import type * as z from 'zod';
import { parseJson } from '../domain/text.ts';

const LINE_LENGTH = 32 * 1024 * 1024;

/** The lines that fit the schema. CLIs add events freely, so the rest are passed over. */
export async function* readEvents<T>(stream: Readable, schema: z.ZodType<T>): AsyncGenerator<T, undefined> {
  for await (const line of readLines(stream)) {
    const event = schema.safeParse(parseJson(line));
    if (event.success) yield event.data;
  }
}

// Not `readline`, which also splits at U+2028, a character that JSON leaves unescaped.
async function* readLines(stream: Readable): AsyncGenerator<string> {
  let pending = '';
  for await (const chunk of stream.setEncoding('utf8') as AsyncIterable<string>) {
    const [first = '', ...rest] = chunk.split('\n');
    if (pending.length < LINE_LENGTH) pending += first;
    for (const next of rest) {
      yield pending;
      pending = next;
    }
  }
  yield pending;
}
