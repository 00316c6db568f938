// A forge has no idempotency keys, so each comment of Tidemill's starts with a hidden line that says what it is for.
import type { PostedComment } from '../../forges/types.ts';

const MARKER = /^<!-- tidemill ([\w .:/-]*) -->/;

export function withMarker(keys: string[], body: string): string {
  return `<!-- tidemill ${keys.join(' ')} -->\n${body}`;
}

/** Undefined for a comment that is not Tidemill's. Its account may be a person's own, so the author alone does not tell. */
export function markerOf(
  { author, body }: Pick<PostedComment, 'author' | 'body'>,
  ownLogin: string,
): string[] | undefined {
  return author === ownLogin ? MARKER.exec(body)?.[1]?.split(' ') : undefined;
}
