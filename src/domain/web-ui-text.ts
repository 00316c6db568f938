import { escapeMarkdown, oneLine } from './text.ts';

/** One line for Temporal's Web UI, whose Markdown reads only numeric entities, and finds formulas and links by itself. */
export function webText(text: string, length?: number): string {
  return escapeMarkdown(oneLine(text, length))
    .replaceAll('&lt;', '&#60;')
    .replaceAll('&gt;', '&#62;')
    .replaceAll('://', '&#58;//')
    .replaceAll('$', '\\$');
}
