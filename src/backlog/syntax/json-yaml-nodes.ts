// JSON and YAML as one kind of tree, with positions. Scalars stay as they are written: 1.10 is not 1.1.
import { Refusal } from '../../domain/refusal.ts';
import type { TextEdit, TextSpan } from '../../domain/text.ts';
import type { Notes } from '../reader-types.ts';

export const MAX_NESTING = 64;

export interface Node extends TextSpan {
  /** A mapping's value starts on the line of its key. */
  lines: [first: number, last: number];
  /** A scalar's text; empty for null. */
  text?: string;
  /** The quotation mark around a scalar. */
  quote?: string;
  items?: Node[];
  fields?: Map<string, Node>;
  /** Earlier values of keys that a mapping repeats. */
  overridden?: Node[];
}

/** The first of the named fields that is there, however its key is cased or joined. */
export function field(node: Node | undefined, ...names: string[]): Node | undefined {
  for (const name of names) {
    const exact = node?.fields?.get(name);
    if (exact) return exact;
  }
  if (!node?.fields) return undefined;
  const wanted = names.map(bareKey);
  for (const [key, value] of node.fields) if (wanted.includes(bareKey(key))) return value;
  return undefined;
}

export function textIn(node: Node | undefined, ...names: string[]): string {
  return field(node, ...names)?.text?.trim() ?? '';
}

export function flagIn(node: Node | undefined, ...names: string[]): boolean {
  return /^(true|yes|on)$/i.test(textIn(node, ...names));
}

/** The entries of a list. A lone scalar is a list of one. */
export function itemsIn(node: Node | undefined, ...names: string[]): Node[] {
  const list = field(node, ...names);
  return list?.items ?? (list?.text ? [list] : []);
}

export function textsIn(node: Node | undefined, ...names: string[]): string[] {
  return itemsIn(node, ...names).flatMap(({ text }) => text?.trim() || []);
}

/** The entries that can be stories. The others get a warning. */
export function objectsAmong(items: Node[], notes: Notes): Node[] {
  for (const { fields, lines } of items)
    if (!fields) notes.warn(lines[0], 'This entry has no fields, so it is not a story.');
  return items.filter(({ fields }) => fields);
}

/** The named fields that have something to say, as Markdown paragraphs. */
export function describeNode(node: Node | undefined, ...names: string[]): string {
  const paragraphs = names.map((name) => {
    const texts = textsIn(node, name);
    if (texts.length === 0) return '';
    const text = field(node, name)?.items ? texts.map((entry) => `- ${entry}`).join('\n') : texts.join('');
    const label = name.replace(/_|(?=[A-Z])/g, ' ').toLowerCase();
    return name === names[0] ? text : `**${label.charAt(0).toUpperCase()}${label.slice(1)}:**\n${text}`;
  });
  return paragraphs.filter(Boolean).join('\n\n');
}

/** Gives a scalar another value, in the quotation marks that it has. */
export function rewrite({ start, end, quote = '' }: Node, text: string): TextEdit {
  return { start, end, text: `${start === end ? ' ' : ''}${quote}${text}${quote}` };
}

export function mappingOf(
  pairs: [key: string, line: number, value: Node][],
): Pick<Node, 'fields' | 'overridden'> {
  const fields = new Map<string, Node>();
  const overridden: Node[] = [];
  for (const [key, line, value] of pairs) {
    const earlier = fields.get(key);
    if (earlier) overridden.push(earlier);
    fields.set(key, { ...value, lines: [line, Math.max(line, value.lines[1])] });
  }
  return { fields, overridden };
}

export function tooDeep(file: string, line: number): Refusal {
  const cause = `This is nested more than ${MAX_NESTING} levels deep.`;
  return new Refusal({ file, line, cause, remedy: 'Flatten it.' });
}

function bareKey(key: string): string {
  return key.replace(/[ _-]/g, '').toLowerCase();
}
