// What the title of an item says about the work.
import { meaningOf, STATUS_EMOJI } from '../status-words.ts';
import { type Hint, inQuotes } from './hint.ts';
import { awaitedIn, type Remark, remarksIn, wordsToRead } from './remarks.ts';

type Finding = Omit<Hint, 'line'>;

/** Boxes, numbers, ids and tags such as `[P]`, which come before a title's own words. */
const PREFIX =
  /^(?:\[[ xX]\] |[*_]{0,2}#?[A-Z_-]{0,12}\d[\w.-]{0,12}[*_:)]{0,3}\s+(?:[—–-] )?|\[(?:P|US\d+)\] ){0,4}/;
/** After one of these, a status is what the story is about, as in "Mark it as DONE". */
const CONNECTIVE =
  /\b(?:as|to|is|are|be|when|if|with|or|and|not|of|in|on|for|from|by|an?|the|shows?|says?|adds?|status|state)[\s*_#@]*$/i;
/** As in "Header (fixed)". */
const ALSO_DESCRIBES =
  /^(fixed|closed|merged|delivered|released|resolved|complete|duplicate|removed|paused|future)$/;
export const LEADING_EMOJI = new RegExp(`^[\\s*_[(]*(${STATUS_EMOJI})`, 'u');
const TRAILING_EMOJI = new RegExp(`(${STATUS_EMOJI})(?:[\\s*_)\\]]*$|\\s*(?:[(—–]|\\d{4}-\\d))`, 'u');
const STRUCK = /^[*_]{0,2}(~~?)[^~]+\1[*_]{0,2}(.*)$/s;
const DEPENDS_ON = /(?:[([—–|·;,.]|\s-)\s?[*_]{0,2}depends on\b[*_:\s]*([^()[\]|·]+)/i;

export function hintsInTitle(written: string, line: number): Hint[] {
  const text = wordsToRead(written).replace(PREFIX, '');
  const remarks = remarksIn(text).flatMap((remark) => findingOf(remark, text) ?? []);
  const awaited = DEPENDS_ON.exec(text)?.[1];
  const findings = [...remarks, ...emojiIn(text), ...strikeIn(text)];
  if (awaited)
    findings.push({
      meaning: 'dependency',
      awaited,
      sure: true,
      reason: `it depends on ${inQuotes(awaited)}`,
    });
  return findings.map((finding) => ({ ...finding, line }));
}

function findingOf(remark: Remark, text: string): Finding | undefined {
  const sure = certaintyOf(remark, text);
  if (sure === undefined) return undefined;
  const awaited = awaitedIn(remark);
  const said = awaited.awaited ? `${remark.phrase}${remark.after.split(/[)\]]/)[0] ?? ''}` : remark.phrase;
  const isPartial = /\b(mostly|partly|partially) [*_]*$/i.test(remark.before);
  const isClear = sure && !isPartial && !(remark.closing !== 'detail' && ALSO_DESCRIBES.test(remark.phrase));
  return { meaning: remark.meaning, reason: `it is marked ${inQuotes(said)}`, sure: isClear, ...awaited };
}

/** Undefined where the phrase is one of the title's own words. */
function certaintyOf({ phrase, opening, closing, before, after }: Remark, text: string): boolean | undefined {
  const isShouted = phrase === phrase.toUpperCase() && /\p{Ll}/u.test(text);
  if (opening === 'label') return true;
  if (opening === 'start')
    return (
      closing === 'end' ||
      /^\s*(?:[:：—–]|- )/.test(after) ||
      (isShouted && closing === 'capital') ||
      undefined
    );
  if (closing === 'capital') return undefined;
  switch (opening) {
    case 'bracket':
      // "Show (done) items" goes on after its bracket, and "[Done] Show items" starts with it.
      return (
        !/\p{L}/u.test(before.replace(/\[[^\]]*\]?/g, '')) ||
        !/^[^()[\]]*[)\]] \p{Ll}/u.test(after) ||
        undefined
      );
    case 'dash':
      return true;
    case 'sentence':
      return isShouted;
    case 'clause':
      return isShouted || (closing === 'end' && !/,.*,/.test(before) ? false : undefined);
    case 'none': {
      const isTag = /\s[#@]$/.test(before);
      const standsOut = isShouted || isTag || /\s[*_]+$/.test(before);
      return standsOut && !CONNECTIVE.test(before) ? isTag || phrase === 'DONE' : undefined;
    }
  }
}

export function emojiIn(text: string): Finding[] {
  const trailing = TRAILING_EMOJI.exec(text);
  const isRemark = trailing && !CONNECTIVE.test(text.slice(0, trailing.index));
  const emoji = LEADING_EMOJI.exec(text)?.[1] ?? (isRemark ? trailing[1] : undefined);
  const meaning = emoji && meaningOf(emoji);
  // A cross or an hourglass may also mean "not yet".
  return meaning ? [{ meaning, reason: `it is marked ${emoji}`, sure: meaning === 'done' }] : [];
}

/** Struck words that others follow may be a correction. */
function strikeIn(text: string): Finding[] {
  const rest = STRUCK.exec(text)?.[2];
  return rest === undefined
    ? []
    : [{ meaning: 'dropped', reason: 'it is struck out', sure: !/^\s*\p{L}/u.test(rest) }];
}
