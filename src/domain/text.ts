/** At most `length` characters, with an ellipsis where it was cut. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

export function oneLine(text: string, length = 200): string {
  return clip(withoutControls(text).replace(/\s+/g, ' ').trim(), length);
}

/* eslint-disable no-control-regex -- these patterns exist to remove control characters */
const ESCAPE_SEQUENCE = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)?)/g;
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;
/* eslint-enable no-control-regex */

/** Text that cannot move a terminal's cursor, set its title or reorder what it shows. */
export function withoutControls(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(CONTROL, '');
}

/** Text that a Markdown renderer shows as it is, with no links, images or HTML. */
export function escapeMarkdown(text: string): string {
  return withoutControls(text)
    .replace(/[\\`*_[\]|!#~]/g, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}

/** A code block that its content cannot close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** A code span that its content cannot close. */
export function codeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [ticks, space] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return `${ticks}${space}${text.replace(/[\r\n\u2028\u2029]+/g, ' ')}${space}${ticks}`;
}

/** The text with every path in this folder made relative to it. */
export function withPathsFrom(folder: string, text: string): string {
  return text
    .replaceAll(`${folder}/`, '')
    .replace(new RegExp(`${escapeRegExp(folder)}(?![\\w-]|\\.\\w)`, 'g'), '.');
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/** One word of a shell command, whatever it holds. */
export function shellQuoted(word: string): string {
  if (word.includes('\0')) throw new Error('A command cannot hold a NUL character');
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** The first few, each on one line, and how many more there are. */
export function bounded(items: string[], limit: number): string[] {
  const shown = items.slice(0, limit).map((item) => oneLine(item));
  return items.length > limit ? [...shown, `and ${items.length - limit} more`] : shown;
}

export function inline(items: string[], limit = 10): string {
  return bounded(items, limit).join(', ');
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join('\n');
}

/** Blocks of lines, with a blank line between those that are not empty. */
export function paragraphs(...blocks: string[][]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** FNV-1a: short and stable, and usable inside a workflow. Not for anything that must resist forgery. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

/** A name that is safe in paths, refs and workflow ids, and differs for different texts. */
export function safeName(text: string): string {
  if (/^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$/.test(text) && text.length <= 60 && !text.endsWith('.lock'))
    return text;
  const readable = text.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '');
  return `${readable.slice(0, 40)}_${shortHash(text)}`;
}

/** Undefined for anything that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One character, as JSON and JavaScript spell it in a string. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Offsets in a text; `end` is exclusive. */
export interface TextSpan {
  start: number;
  end: number;
}

export interface TextEdit extends TextSpan {
  text: string;
}

/** The edits must not overlap. */
export function withEdits(text: string, edits: TextEdit[]): string {
  let copied = 0;
  let result = '';
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}
