// Files that people write, in the encodings that their editors save.
import { readFile, stat } from 'node:fs/promises';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { unlessMissing } from './files.ts';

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
  refuseLargeFile(name, found.size, maxBytes);
  return decodeText(await readFile(file).catch(unreadable), name);
}

export function refuseLargeFile(file: string, bytes: number, maxBytes: number): void {
  if (bytes <= maxBytes) return;
  const limit = maxBytes < 2 ** 20 ? `${maxBytes / 2 ** 10} KB` : `${maxBytes / 2 ** 20} MB`;
  throw new Refusal({
    file,
    cause: `This file is over the limit of ${limit}.`,
    remedy: 'Shorten it, or split it.',
  });
}

export function decodeText(bytes: Buffer, file: string): string {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    throw notText(bytes, file, '\uFFFD', '');
  }
  throw notText(bytes, file, '\0', ' text: it has a NUL byte');
}

/** The inverse of `decodeText`: `text` in the encoding of `original`, with its byte order mark. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = encodingOf(original);
  const start = new TextDecoder(encoding, { ignoreBOM: true }).decode(original.subarray(0, 4));
  const bytes = Buffer.from(
    start.startsWith('\uFEFF') ? `\uFEFF${text}` : text,
    encoding === 'UTF-8' ? 'utf8' : 'utf16le',
  );
  return encoding === 'UTF-16BE' ? bytes.swap16() : bytes;
}

function notText(bytes: Buffer, file: string, character: string, detail: string): Refusal {
  const [before = ''] = new TextDecoder(encodingOf(bytes)).decode(bytes).split(character, 1);
  const cause = `This line is not valid ${encodingOf(bytes)}${detail}.`;
  return new Refusal({ file, line: before.split('\n').length, cause, remedy: 'Save the file as UTF-8.' });
}

/** UTF-16 shows in the first character, with or without a byte order mark. */
export function encodingOf([first, second]: Buffer): string {
  if (second === undefined) return 'UTF-8';
  if (first === 0 || (first === 0xfe && second === 0xff)) return 'UTF-16BE';
  return second === 0 || (first === 0xff && second === 0xfe) ? 'UTF-16LE' : 'UTF-8';
}
