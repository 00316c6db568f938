// "Done" releases the stories that wait for it, so it counts only where nothing beside it can take it back.
import { EVERYDAY_WORDS } from './status-words.ts';

const LONGEST = 400;
const LINK = /\[[^[\]]*\]\([^()]*\)|https?:\/\/\S+/g;
const TIME =
  /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|ember|ober)?)$/i;
const AUTHOR = /\bby (?:@[\w-]+|(\p{Lu}\p{Ll}+)(?: \p{Lu}\p{Ll}+)?)|@[\w-]+/gu;
const REFERENCE =
  /^(?:\p{L}{0,12}\d[\da-z]*|in|on|at|since|via|as|of|see|and|pr|mr|commit|issue|sprint|phase|release|version|main|master)$/iu;
const TICKET = /\b[A-Z]{1,12}-\d/g;
/** A question, a share such as 3/5 or 80%, or a sign that points to another status. */
const DOUBT = /[?%❌✖✗✘🚫⛔🚧⏳⚠]|(?<![\d/])\d{1,3}\/\d{1,3}(?![\d/])/u;

/** Whether what follows "done" is more than a date, a reference, a link or an author. */
export function isQualified(after: string): boolean {
  const rest = after
    .slice(0, LONGEST)
    .replace(LINK, ' ')
    .replace(TICKET, '0')
    .replace(AUTHOR, (whole, name = '') => (TIME.test(name as string) ? whole : ' '));
  const words = rest.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return (
    DOUBT.test(rest) ||
    !words.every((word) => REFERENCE.test(word) || TIME.test(word) || EVERYDAY_WORDS.done.test(word))
  );
}
