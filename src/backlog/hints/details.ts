// What the lines below a story's title say about it.
import { isQualified } from '../qualifiers.ts';
import { meaningOf, plainWords, STATUS_EMOJI } from '../status-words.ts';
import { BULLET, isIntroduced, type MarkdownLine } from '../syntax/markdown.ts';
import { tablesIn } from '../syntax/tables.ts';
import { type Hint, inQuotes } from './hint.ts';
import { awaitedIn, isStatusWord, type Remark, remarksIn, runsOn, wordsToRead } from './remarks.ts';

const BEFORE_WORDS = /^(?:[>#\s]|<!--|[-*+•]\s|\d{1,9}[.)]\s|\[!\w+\])*/;
/** As in "Update (3 May): dropped". */
const NEWS =
  /^[*_]{0,2}(?:(?:update|note|edit|decision|outcome)\b[^:]{0,20}|\d{4}-\d\d-\d\d)[*_]{0,2}:[*_]{0,2}\s*/i;
const AWAITS =
  /(?:^|[(|·;,.—–]|\s\*\*)[\s*_]{0,4}(?:(blocked[ _-]?(?:by|on)|blockers?(?=[*_]*:)|waiting (?:for|on)(?=[*_]*:))|depends[ _-]?on(?=[*_]*:| \S*\d| task)|(?:dependencies|prerequisites?|requires|after)(?=[*_]*:))[*_\s]*[:|]?[*_\s]*([^|·]*)/i;
const NOTHING = /^((none|nothing|nobody|n a)\b|(|no|no (blockers|dependencies)|false|0)$)/;
const STATUS_IS_EMOJI = new RegExp(`^[|*_ ]*status[*_ ]*[:|][*_ ]*(${STATUS_EMOJI})[| ]*$`, 'iu');
/** A story also says what is left for later or is not its job, and what "done" means for it. */
const OF_A_PART =
  /^(out.of|future|later|nice|stretch|post.(mvp|launch|v?1)|not|do[ n](?!e)|won|will|skip|removed|duplicate|defer)/i;
/** A box has no parts, so there these are followed by a reason. */
const OF_A_BOX = /^(deferred|skipped|won|will|not)/i;
const TAGS = /(?:^|[|·] ?)[*_]{0,2}(?:labels?|tags?|milestone)[*_]{0,2}:([^|·]*)/i;
/** As in "These items are on hold". */
const ITEMS_ARE =
  /^[*_]{0,2}(?:these|the following|the (?:items|tasks|stories)|all|everything|items|tasks|this (?:section|phase))(?: \w+){0,3}? (?:is|are|were|ha(?:s|ve) been)(?: all| currently| now)? /i;
const PART_CAPTION = /^[*_]*(out.of.scope|future|nice|stretch)[\w -]*[*_]*$/i;

export function hintsInDetails(lines: MarkdownLine[], isUnderBox = false): Hint[] {
  const shown = lines.filter(
    ({ hidden, indent, text }) => indent !== Infinity && (!hidden || /^\s*<!--.*-->/.test(text)),
  );
  const words = shown.map(({ text }) => wordsToRead(text).replace(BEFORE_WORDS, ''));
  const hints = shown.flatMap((line, index) => {
    const [above = '', own = '', below = ''] = [words[index - 1], words[index], words[index + 1]];
    if (/^\[.?\]/.test(own)) return [];
    const waits = waitIn(own, line, () => listBelow(shown, words, index));
    if (waits) return [...waits, ...statusesIn(own, line)];
    const isUnderLabel = /^[*_]*status[*_:]*$/i.test(above);
    const stated = statusesIn(isUnderLabel ? `Status: ${own}` : own, line).map((hint) => ({
      ...hint,
      sure: hint.sure && (isUnderLabel || !isExample(shown, index)),
    }));
    // "- Open: grey" above "- Done: green" describes the product, as does the rest of a wrapped sentence.
    const isListed = BULLET.test(line.text) && ([above, below].some(startsWithStatus) || above.endsWith(':'));
    const isWrapped = shown[index - 1]?.number === line.number - 1 && /^\s*\p{Ll}/u.test(line.text);
    return stated.length > 0 || isListed || isWrapped ? stated : newsIn(own, line, isUnderBox);
  });
  return [...hints, ...statusesInTables(lines)];
}

/** What a line of prose says of the items below it. */
export function hintInIntroduction(line: MarkdownLine): Hint | undefined {
  const words = wordsToRead(line.text).replace(BEFORE_WORDS, '');
  const said = words.replace(NEWS, '').replace(ITEMS_ARE, '');
  const [hint] = newsIn(said.replace(/:[*_]{0,3}$/, '.'), line, false);
  // "Blocked by phase 2" only gives the order of the sections.
  if (!hint || hint.meaning === 'under way' || /\d/.test(hint.awaited ?? '')) return undefined;
  return {
    meaning: hint.meaning,
    line: line.number,
    reason: `it is listed under ${inQuotes(words)}`,
    sure: false,
  };
}

/** A status in a line of any kind, such as a quotation, a nested item or a row of a table. */
export function statusesIn(words: string, { number: line, indent }: MarkdownLine): Hint[] {
  const emoji = STATUS_IS_EMOJI.exec(words)?.[1];
  const meaning = emoji && meaningOf(emoji);
  if (meaning) return [{ meaning, line, reason: `its status is ${emoji}`, sure: true }];
  const tagged = (TAGS.exec(words)?.[1]?.split(/[,;]/) ?? []).flatMap((tag) => {
    const meaning = meaningOf(plainWords(tag));
    return meaning ? { meaning, line, reason: `it is tagged ${inQuotes(plainWords(tag))}`, sure: false } : [];
  });
  if (!/stat[eu]|resolution/i.test(words)) return tagged;
  const stated = remarksIn(words)
    .filter(({ opening }) => opening === 'label')
    .map((remark) => ({
      meaning: remark.meaning,
      line,
      reason: `its status is ${inQuotes(remark.phrase)}`,
      // A nested status may be a field of what the story builds.
      sure: indent === 0 && /^[^\p{L}]*Status|\*\*Status/u.test(remark.before) && isPlainStatus(remark),
      ...awaitedIn(remark),
    }));
  return [...stated, ...tagged];
}

function isPlainStatus(remark: Remark): boolean {
  if (remark.meaning !== 'done') return !runsOn(remark);
  const [qualifier = ''] = remark.after.split(/[|·]|\*\*\w/, 1);
  return !isQualified(qualifier) && !remark.before.endsWith('~~');
}

/** A status that a line introduces, or that is quoted among lines without labels, may be the product's. */
function isExample(lines: MarkdownLine[], index: number): boolean {
  const isQuoted = (at: number): boolean => lines[at]?.text.startsWith('>') ?? false;
  const isOtherText = (at: number): boolean => isQuoted(at) && /^>\s*\p{L}/u.test(lines[at]?.text ?? '');
  return isIntroduced(lines, index) || (isQuoted(index) && [index - 1, index + 1].some(isOtherText));
}

function statusesInTables(lines: MarkdownLine[]): Hint[] {
  return tablesIn(lines).flatMap(({ columns, rows: [row, another] }) => {
    const cell = row?.cells[columns.indexOf('status')];
    return cell && !another ? statusesIn(wordsToRead(`Status: ${cell.text}`), row.line) : [];
  });
}

/** Undefined for a line that says nothing of waiting. */
function waitIn(words: string, { number: line }: MarkdownLine, listed: () => string): Hint[] | undefined {
  const [whole, blocked, stated = ''] = AWAITS.exec(words) ?? [];
  // In the middle of a sentence, or with no id after them, these words are about the product.
  const isLoose = /requires|after/i.test(whole?.split(':')[0] ?? '') && !/^\W*[A-Z]*-?\d/.test(stated);
  if (!whole || isLoose || (!words.startsWith(whole) && !whole.includes(':') && !/\d/.test(stated)))
    return undefined;
  const awaited = stated.replace(/[\s*_.)]{1,9}$/, (end) => (stated.includes('(') ? end : '')) || listed();
  if (NOTHING.test(plainWords(awaited))) return [];
  const reason = `it ${blocked ? 'is blocked by' : 'depends on'} ${inQuotes(awaited)}`;
  return [{ meaning: blocked ? 'blocked' : 'dependency', line, reason, sure: true, awaited }];
}

function listBelow(lines: MarkdownLine[], words: string[], index: number): string {
  const label = lines[index];
  const least = label && BULLET.test(label.text) ? label.indent + 1 : 0;
  const below = lines.slice(index + 1, index + 50);
  const length = below.findIndex(({ text, indent }) => !BULLET.test(text) || indent < least);
  return words.slice(index + 1, index + 1 + (length < 0 ? below.length : length)).join('\n');
}

/** A line, or its last sentence, that is about the story rather than the product. */
function newsIn(words: string, line: MarkdownLine, isUnderBox: boolean): Hint[] {
  // It introduces a list, as "Done:" or "**Out of scope**" does.
  if (/^\s*#/.test(line.text) || /:[*_]{0,3}$/.test(words) || PART_CAPTION.test(words)) return [];
  const remark = remarksIn(words.replace(NEWS, '')).find(
    (each) => startsSentence(each, BULLET.test(line.text)) && isAboutStory(each, isUnderBox),
  );
  if (!remark) return [];
  const reason = `its text says ${inQuotes(`${remark.phrase}${remark.after}`)}`;
  return [{ meaning: remark.meaning, line: line.number, reason, sure: false, ...awaitedIn(remark) }];
}

function startsSentence({ opening, before }: Remark, isListItem: boolean): boolean {
  if (opening === 'start' || !/[\p{L}\p{N}]/u.test(before)) return true;
  return !isListItem && (opening === 'sentence' || /[.!?] [*_]{0,2}[([][*_]{0,2}$/.test(before));
}

function isAboutStory(remark: Remark, isUnderBox: boolean): boolean {
  const { meaning, phrase, after } = remark;
  const value = /^\s*[:：][*_\s]*(.*)/.exec(after)?.[1];
  // "Later, we may add more" is an ordinary sentence.
  if (value === undefined) return !runsOn(remark) && !(meaning === 'later' && /^\s*,/.test(after));
  const isOfPart = OF_A_PART.test(phrase) && !(isUnderBox && OF_A_BOX.test(phrase));
  if (isOfPart || NOTHING.test(plainWords(value))) return false;
  return meaning !== 'done' || /^(yes|true|#\d|\d{4}|\w+ \d+,? \d{4})/i.test(value);
}

function startsWithStatus(words: string): boolean {
  return isStatusWord(words.split(/[:—–(]| - /, 1)[0] ?? '');
}
