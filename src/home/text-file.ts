// Files that people write, in the encodings that their editors save.
import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { unlessMissing } from './files.ts';

interface Encoding {
  name: 'utf8' | 'utf16le' | 'utf16be';
  /** The length of its byte order mark; 0 when it has none. */
  mark: number;
}

/** Undefined if there is no such file. Faults call it `name`. */
export async function readTextFile(
  file: string,
  name: string,
  maxBytes: number,
): Promise<string | undefined> {
  const refuse = (cause: string, remedy: string): never => {
    throw new Refusal({ file: name, cause, remedy });
  };
  const unreadable = (error: unknown): never =>
    refuse(`This file cannot be read: ${messageOf(error)}`, 'Check its path and permissions.');
  const found = await unlessMissing(stat(file)).catch(unreadable);
  if (!found) return undefined;
  if (!found.isFile()) refuse('This is not a file.', 'Name the file itself, not its folder.');
  if (found.size > maxBytes) {
    const limit = maxBytes < 2 ** 20 ? `${maxBytes / 2 ** 10} KB` : `${maxBytes / 2 ** 20} MB`;
    refuse(`This file is over the limit of ${limit}.`, 'Shorten it, or split it.');
  }
  return decodeText(await readFile(file).catch(unreadable), name);
}

/** UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer, file: string): string {
  const { name, mark } = encodingOf(bytes);
  const content = bytes.subarray(mark);
  const refusal = (cause: string, before: string): Refusal =>
    new Refusal({ file, line: before.split('\n').length, cause, remedy: 'Save the file as UTF-8.' });
  if (name !== 'utf8' && content.length % 2 === 1) throw refusal('This UTF-16 file is cut short.', '');

  const text = (name === 'utf16be' ? Buffer.from(content).swap16() : content).toString(
    name === 'utf8' ? name : 'utf16le',
  );
  if (text.includes('\0'))
    throw refusal('This is not UTF-8 or UTF-16 text: it has a NUL byte.', text.slice(0, text.indexOf('\0')));
  if (name === 'utf8' && !isUtf8(content))
    throw refusal('This line is not valid UTF-8.', text.slice(0, text.indexOf('\uFFFD')));
  return text;
}

/** The inverse of `decodeText`: `text` in the encoding of `original`, with its byte order mark. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const { name, mark } = encodingOf(original);
  const content = Buffer.from(text, name === 'utf8' ? name : 'utf16le');
  return Buffer.concat([original.subarray(0, mark), name === 'utf16be' ? content.swap16() : content]);
}

function encodingOf([first, second, third]: Buffer): Encoding {
  if (first === 0xef && second === 0xbb && third === 0xbf) return { name: 'utf8', mark: 3 };
  if (first === 0xff && second === 0xfe) return { name: 'utf16le', mark: 2 };
  if (first === 0xfe && second === 0xff) return { name: 'utf16be', mark: 2 };
  // With no mark, UTF-16 shows in the zero half of the ASCII character that these files start with.
  if (first && second === 0) return { name: 'utf16le', mark: 0 };
  if (second && first === 0) return { name: 'utf16be', mark: 0 };
  return { name: 'utf8', mark: 0 };
}
