import type { Settlement } from '../../domain/run-view.ts';

/** A comment that starts with `/tidemill`, as the signal that it stands for. */
export type CommentCommand =
  | { name: Settlement; ask: string; text?: string }
  | { name: 'retry' | 'skip'; story?: string; text?: string }
  | { name: 'unknown'; word: string };

const COMMAND = /^\s*\/tidemill(?![^\s])\s*(\S*)\s*([^]*)$/i;

/** `stories` are those that the comment is under. `retry` and `skip` may name one of them first. */
export function commandInComment(body: string, stories: string[] = []): CommentCommand | undefined {
  const [, word, rest = ''] = COMMAND.exec(body.replaceAll('\r\n', '\n')) ?? [];
  if (word === undefined) return undefined;
  const name = word.toLowerCase();
  const [, first = '', after = ''] = /^(\S*)\s*([^]*)$/.exec(rest) ?? [];
  if (name === 'answer' || name === 'approve' || name === 'reject')
    return { name, ask: first, text: textOf(after) };
  if (name !== 'retry' && name !== 'skip') return { name: 'unknown', word };
  const named = stories.find((id) => id === first.replace(/^#/, ''));
  return named
    ? { name, story: named, text: textOf(after) }
    : { name, story: stories[0], text: textOf(rest) };
}

/** People copy the quotes that a shell would need. */
function textOf(typed: string): string | undefined {
  return typed.trim().replace(/^"([^"]*)"$/, '$1') || undefined;
}
