import { type TextEdit, withEdits } from '../domain/text.ts';
import { decodeText, encodeLike } from '../system/text-file.ts';

/** The file with the edits spliced into its own bytes; nothing when it is missing or needs none. */
export async function editFile(
  file: string,
  bytes: Buffer | undefined,
  editsFor: (text: string) => TextEdit[] | Promise<TextEdit[]>,
): Promise<Map<string, Buffer>> {
  if (!bytes) return new Map();
  const text = decodeText(bytes, file);
  const edits = await editsFor(text);
  return new Map(edits.length > 0 ? [[file, encodeLike(bytes, withEdits(text, edits))]] : []);
}

export function insertion(offset: number, text: string): TextEdit {
  return { start: offset, end: offset, text };
}
