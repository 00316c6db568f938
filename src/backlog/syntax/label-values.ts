// The values of BACKLOG.md's labels. Each writer here is the inverse of a reader.
import type { Criterion } from '../../domain/story.ts';
import { codeSpan } from '../../domain/text.ts';

const CODE_SPAN = '(?<!`)(`{1,8})(?!`)(.+?)(?<!`)\\1(?!`)';
const CHECK_LABEL = String.raw`(?<![\p{L}\p{N}])[*_]{0,2}check[*_]{0,2}`;
const CHECK = new RegExp(`${CHECK_LABEL}:[*_]{0,2}\\s*${CODE_SPAN}\\.?`, 'giu');
const LIST_ENTRY = new RegExp(`${CODE_SPAN}|(?:\\{[^{}]*\\}|[^,;，、\\n\`])+`, 'g');

/** Entries between commas. A code span or a glob's braces may hold commas of its own. */
export function listOf(text: string): string[] {
  return [...text.matchAll(LIST_ENTRY)].map(([whole, , code]) => (code ?? whole).trim()).filter(Boolean);
}

/** Ids between commas, spaces or "and", without remarks in brackets. */
export function idsOf(text: string): string[] {
  return text
    .replace(/\([^()]*\)/g, ' ')
    .split(/[\s,;，、&`*[\]"]+/)
    .map((id) => id.replace(/\.$/, ''))
    .filter((id) => !/^(and|none|[-—–+]*)$/i.test(id));
}

/** The code spans of a text, or its fenced block, or else all of it. */
export function commandsOf(text: string): string[] {
  const lines = text.split('\n');
  if (lines.length > 2 && /^(```|~~~)/.test(text)) return [lines.slice(1, -1).join('\n')];
  const spans = [...text.matchAll(new RegExp(CODE_SPAN, 'g'))].map(([, , code = '']) => code.trim());
  return spans.length > 0 ? spans : [text];
}

export function criterionOf(written: string): Criterion {
  const checks = [...written.matchAll(CHECK)].map(([, , command = '']) => command.trim());
  const text = written
    .replace(CHECK, '')
    .replace(/^(\[[ xX~-]?\]\s+|\\(?=[^\p{L}\p{N}]))/u, '')
    .replace(/(check[*_]{0,2})\\(\\*:)/gi, '$1$2')
    .trim();
  return withChecks(text, checks);
}

/** A criterion that all of the commands must confirm. */
export function withChecks(text: string, commands: string[]): Criterion {
  const check = commands.length > 1 ? commands.map((command) => `(${command})`).join(' && ') : commands[0];
  return check ? { text: text || `${codeSpan(check)} passes`, check } : { text };
}

/** Whether a criterion names a check in a way that `criterionOf` does not take for one. */
export function hasUnquotedCheck(written: string): boolean {
  return /\bCheck[*_]{0,2}:/.test(written.replace(CHECK, ''));
}

/** Backslashes keep the text from being read as a check, a box or a fence. */
export function writeCriterion({ text, check }: Criterion): string {
  const inert = text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/(check[*_]{0,2})(\\*:)/gi, '$1\\$2')
    .replace(/^(?=```|~~|[[\\-])/, '\\');
  return check ? `${inert} Check: ${codeSpan(check)}` : inert;
}

/** A body with lines that could pass for labels, headings, boxes, fences or hints is written as a quotation. */
export function writeBody(body: string, hasHints: boolean): string {
  const lines = body.trim().split(/\r\n|\r|\n/);
  const isPlain = lines.every(
    (line) => !/^[^\p{L}]*(#|```|~~~|<!--|>|\[|\||[=-]\s*$)|^.{0,40}[:：]|criteria/iu.test(line),
  );
  return (isPlain && !hasHints ? lines : lines.map((line) => `> ${line}`.trimEnd())).join('\n');
}

export function bodyOf(written: string): string {
  const lines = written.split('\n');
  return lines.every((line) => line.startsWith('>'))
    ? lines.map((line) => line.replace(/^> ?/, '')).join('\n')
    : written;
}
