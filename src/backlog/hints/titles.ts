// What the title of an item says about the work.
import { isQualified } from '../qualifiers.ts';
import { ALSO_A_VERB, HEDGE, meaningOf, meaningOfHedge, STATUS_EMOJI } from '../status-words.ts';
import { type Hint, inQuotes } from './hint.ts';
import { awaitedIn, type Remark, remarksIn, runsOn, wordsToRead } from './remarks.ts';

type Finding = Omit<Hint, 'line'>;

/** Boxes, numbers, ids and tags such as `[P]`, which come before a title's own words. */
const PREFIX =
  /^(?:\[[ xX]\] |[*_]{0,2}#?[A-Z_-]{0,12}\d[\w.-]{0,12}[*_:)]{0,3}\s+(?:[—–-] )?|\[(?:P|US\d+)\] ){0,4}/;
/** After one of these, a status is what the story is about, as in "Mark it as DONE". */
export const CONNECTIVE =
  /\b(?:as|to|is|are|be|when|if|with|or|and|not|of|in|on|for|from|by|an?|the|shows?|says?|adds?|status|state)[\s*_#@]*$/i;
/** As in "Header (fixed)". */
const ALSO_DESCRIBES =
  /^(fixed|closed|merged|delivered|released|resolved|complete|duplicate|removed|paused|future)$/;
/** In "Remove the flag (no longer needed)", the remark may be the reason for the work. */
const REMOVAL = /^[*_]{0,2}(?:remove|delete|drop|retire|deprecate|replace|clean ?up|get rid)\b/i;
const DASH = /(?:[—–]|\s--?\s)/.source;
/** A remark starts with its phrase in "(already done here)", but not in "(for done items)". */
const STARTS_REMARK = new RegExp(
  `(?:[([]|${DASH})[^\\p{L}\\p{N}]{0,9}(?:(?:already|currently|now|still|(?:this|it) (?:is|was)) )?$`,
  'iu',
);
const HEDGED = new RegExp(`(?:[([]|${DASH})[\\s*_]{0,4}(${HEDGE})(?![\\p{L}\\p{N}/-]|\\.\\d)`, 'giu');
export const LEADING_EMOJI = new RegExp(`^[\\s*_[(]*(${STATUS_EMOJI})`, 'u');
const TRAILING_EMOJI = new RegExp(`(${STATUS_EMOJI})(?:[\\s*_)\\]]*$|\\s*(?:[(—–]|\\d{4}-\\d))`, 'u');
const STRUCK = /^[*_]{0,2}(~~?)[^~]+\1[*_]{0,2}(.*)$/s;
const DEPENDS_ON = /(?:[([—–|·;,.]|\s-)\s?[*_]{0,2}depends on\b[*_:\s]*([^()[\]|·]+)/i;

export function hintsInTitle(written: string, line: number): Hint[] {
  const text = wordsToRead(written).replace(PREFIX, '');
  const remarks = remarksIn(text).flatMap((remark) => findingOf(remark, text) ?? []);
  const awaited = DEPENDS_ON.exec(text)?.[1];
  const findings = [...remarks, ...emojiIn(text), ...strikeIn(text), ...hedgesIn(text)];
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
  const reason = `it is marked ${inQuotes(said)}`;
  return { meaning: remark.meaning, reason, sure: sure && !hasOtherReading(remark, text), ...awaited };
}

function hasOtherReading(remark: Remark, text: string): boolean {
  const { meaning, phrase, closing, before, after } = remark;
  const isTag = !/\p{L}/u.test(before);
  if (/\b(mostly|partly|partially|currently) [*_]*$/i.test(before) || REMOVAL.test(text)) return true;
  if (closing !== 'detail' && ALSO_DESCRIBES.test(phrase)) return true;
  if (isTag && ALSO_A_VERB.test(phrase) && /^\p{Lu}\p{Ll}/u.test(phrase) && /^\s*:/.test(after)) return true;
  if (meaning !== 'done') return after.startsWith('?');
  // What follows a tag is the title. "By" names a deadline, or who is to do it.
  const ofTag = /[([]/.test(before) ? /^[^\])]*/ : /^\??/;
  const qualifier = isTag ? (ofTag.exec(after)?.[0] ?? '') : after;
  return isQualified(qualifier) || /^ by /i.test(qualifier);
}

/** Undefined where the phrase is one of the title's own words. */
function certaintyOf(remark: Remark, text: string): boolean | undefined {
  const { phrase, opening, closing, before, after } = remark;
  const isShouted = phrase === phrase.toUpperCase() && /\p{Ll}/u.test(text);
  if (opening === 'label') return !runsOn(remark);
  if (opening === 'start')
    return (
      closing === 'end' ||
      /^\s*(?:[:：—–]|- )/.test(after) ||
      (isShouted && closing === 'capital') ||
      undefined
    );
  if (runsOn(remark)) {
    const hasObject = ALSO_A_VERB.test(phrase) && !/^ (?:for|to|of|by|in|this|it)\b/i.test(after);
    const isAtAnEnd = before === '[' || endsTitle(after);
    return STARTS_REMARK.test(before) && !hasObject && isAtAnEnd ? false : undefined;
  }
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

/** Whether the bracket that this text is in, if any, has no more words of the title after it. */
function endsTitle(after: string): boolean {
  return !/^[^()[\]]*[)\]] [\p{L}‹]/u.test(after);
}

/** One word must be all of its remark, since "(maybe with Redis)" says how to do the work. */
function hedgesIn(text: string): Finding[] {
  return [...text.matchAll(HEDGED)].flatMap(({ 0: whole, 1: phrase = '', index }) => {
    const after = text.slice(index + whole.length);
    const isRemark = phrase.includes(' ') || /^[*_\s]*(?:[)\]:.?]|$)/.test(after);
    const meaning = isRemark && (index === 0 || endsTitle(after)) && meaningOfHedge(phrase);
    return meaning ? { meaning, reason: `it is marked ${inQuotes(phrase)}`, sure: false } : [];
  });
}

export function emojiIn(text: string): Finding[] {
  const trailing = TRAILING_EMOJI.exec(text);
  const isRemark = trailing && !CONNECTIVE.test(text.slice(0, trailing.index));
  const emoji = LEADING_EMOJI.exec(text)?.[1] ?? (isRemark ? trailing[1] : undefined);
  const meaning = emoji && meaningOf(emoji);
  // A cross or an hourglass may also mean "not yet".
  const sure = meaning === 'done' && !(isRemark && isQualified(text.slice(trailing.index)));
  return meaning ? [{ meaning, reason: `it is marked ${emoji}`, sure }] : [];
}

/** Struck words that others follow may be a correction. */
function strikeIn(text: string): Finding[] {
  const rest = STRUCK.exec(text)?.[2];
  return rest === undefined
    ? []
    : [{ meaning: 'dropped', reason: 'it is struck out', sure: !/^\s*\p{L}/u.test(rest) }];
}
