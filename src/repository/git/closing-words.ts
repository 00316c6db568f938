// A forge or a tracker closes an issue when a commit's message has one of these words before the issue's name.
import { withoutControls } from '../../domain/text.ts';

const CLOSING_WORD =
  /(?<![\p{L}\p{N}])(?:(?:clos|resolv|complet)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|(?:implement|reopen)(?:s|ed|ing)?)(?:[^\p{L}\p{N}]+issues?)?(?![\p{L}\p{N}])/giu;
const ISSUE_AHEAD =
  /^([^\p{L}\p{N}]*?)((?:[\w.-]+\/[\w.-]+)?[#!]\d|[Gg][Hh]-\d|(?!(?:UTF|SHA|ISO|RFC|CVE)-)[A-Z][A-Z\d]*-\d|[Hh][Tt]{2}[Pp][Ss]?:\/\/\S*\/(?:issues?|pulls?)\/)/u;

/** "Fixes #5" becomes "Fixes ref #5", which only links to the issue. */
export function closingNothing(text: string): string {
  const clean = withoutControls(text);
  // What stands before the text may end in such a word, as does the template `fix: {subject}`.
  const starts = [0, ...[...clean.matchAll(CLOSING_WORD)].map(({ 0: word, index }) => index + word.length)];
  return starts.reduceRight((result, start) => {
    const gap = ISSUE_AHEAD.exec(clean.slice(start))?.[1];
    if (gap === undefined) return result;
    const at = start + gap.length;
    return `${result.slice(0, at)}${start > 0 && !gap ? ' ' : ''}ref ${result.slice(at)}`;
  }, clean);
}
