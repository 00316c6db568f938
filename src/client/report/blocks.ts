/** A report's content, apart from its form. Every string in it is plain text, which each renderer escapes. */
export type Block =
  | { kind: 'heading'; level: 1 | 2 | 3; text: string }
  | { kind: 'paragraph'; text: string }
  | { kind: 'list'; items: string[] }
  | { kind: 'table'; head: string[]; rows: string[][] }
  | { kind: 'code'; text: string };

export function heading(level: 1 | 2 | 3, text: string): Block {
  return { kind: 'heading', level, text };
}

// Each of these gives no block when there is nothing to show, so that a section of them can vanish too.

export function paragraph(text: string | undefined): Block[] {
  return text?.trim() ? [{ kind: 'paragraph', text: text.trim() }] : [];
}

export function bulletList(items: string[]): Block[] {
  return items.length > 0 ? [{ kind: 'list', items }] : [];
}

export function table(head: string[], rows: string[][]): Block[] {
  return rows.length > 0 ? [{ kind: 'table', head, rows }] : [];
}

export function code(text: string | undefined): Block[] {
  return text?.trim() ? [{ kind: 'code', text: text.trimEnd() }] : [];
}

export function section(title: string, ...content: Block[][]): Block[] {
  return headed(2, title, content.flat());
}

export function subsection(title: string, ...content: Block[][]): Block[] {
  return headed(3, title, content.flat());
}

function headed(level: 2 | 3, title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [heading(level, title), ...blocks] : [];
}
