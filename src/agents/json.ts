import type { Readable } from 'node:stream';
import type { z } from 'zod';

const LINE_LENGTH = 32 * 1024 * 1024;
/** Deeper than any reply, and far from overflowing the stack. */
const DEPTH = 20;

/** The lines that fit the schema. CLIs add events freely, so the rest are passed over. */
export async function* readEvents<T>(stream: Readable, schema: z.ZodType<T>): AsyncGenerator<T, undefined> {
  for await (const line of readLines(stream)) {
    const event = schema.safeParse(parseJson(line));
    if (event.success) yield event.data;
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Masks each string by itself, since in JSON text escapes would hide a secret. */
export function maskStrings<T>(value: T, mask: (text: string) => string): T {
  const visit = (item: unknown, depth: number): unknown => {
    if (typeof item === 'string') return mask(item);
    if (typeof item !== 'object' || item === null) return item;
    if (depth > DEPTH) return null;
    if (Array.isArray(item)) return item.map((element) => visit(element, depth + 1));
    return Object.fromEntries(Object.entries(item).map(([key, field]) => [key, visit(field, depth + 1)]));
  };
  return visit(value, 0) as T;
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
