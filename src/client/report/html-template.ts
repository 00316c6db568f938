import { withoutControls } from '../../domain/text.ts';

/** HTML or SVG that Tidemill wrote, as opposed to text. */
export interface Markup {
  source: string;
}

type Part = string | number | Markup | Markup[];

/** A template tag that escapes every string put into it. */
export function markup(template: TemplateStringsArray, ...parts: Part[]): Markup {
  return { source: String.raw({ raw: template }, ...parts.map(sourceOf)) };
}

function sourceOf(part: Part): string {
  if (typeof part === 'number') return String(Math.round(part * 10) / 10);
  if (typeof part === 'string')
    return withoutControls(part).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
  return Array.isArray(part) ? part.map(sourceOf).join('') : part.source;
}
