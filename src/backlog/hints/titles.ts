// What the title of an item, or the name of a section, says about the work.
import { EVERYDAY_WORDS, meaningOf, plainWords, STATUS_EMOJI, STATUS_PHRASE } from '../status-words.ts';
import { type Hint, quoted } from './hint.ts';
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
const LEADING_EMOJI = new RegExp(`^[\\s*_[(]*(${STATUS_EMOJI})`, 'u');
const TRAILING_EMOJI = new RegExp(`(${STATUS_EMOJI})(?:[\\s*_)\\]]*$|\\s*(?:[(—–]|\\d{4}-\\d))`, 'u');
const STRUCK = /^[*_]{0,2}(~~?)[^~]+\1[*_]{0,2}(.*)$/s;
const DEPENDS_ON = /(?:[([—–|·;,.]|\s-)\s?[*_]{0,2}depends on\b[*_:\s]*([^()[\]|·]+)/i;

const SECTION_WORDS =
  'recently|previously|already|currently|possible|potential|maybe|for|and|or|the|this|last|next|week|month|year|sprint|' +
  'work|tasks?|items?|stor(?:y|ies)|features?|issues?|bugs?|ideas?|enhancements?|improvements?|plans?|goals?|' +
  'considerations?|extensions?|phases?|milestones?|releases?|versions?|roadmap|backlog|list|stuff|things|log|so far|' +
  'now|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?|[vqp]?\\d+';
const AROUND_SECTION_NAME = new RegExp(
  `^(?:(?:${SECTION_WORDS}) )*?(${STATUS_PHRASE})(?: (?:${SECTION_WORDS}|${STATUS_PHRASE})){0,6}$`,
);
const WITH_DETAIL = new RegExp(`^(${STATUS_PHRASE}) (?:in|on|for|to|until|since) `);
/** Names that say something only of a whole section. */
const SECTION_NAMES: [Hint['meaning'], RegExp][] = [
  ['done', /^(archived?( (tasks|items|stories))?|change ?log)$/],
  ['dropped', /^(non ?goals|graveyard|won'?t haves?|(status )?legend|key|definition of done)$/],
  [
    'later',
    /^(future (?!proof).*|optional( (tasks|features|enhancements|improvements))?|maybe|ideas|wish ?list|parking lot|back ?burner|stretch)$/,
  ],
];
const NAME_OF_WORK =
  /^(to ?dos?|to do list|tasks?|check ?list|next( up| steps)?|now|remaining( \w+)?|open \w+|bugs|features|(high|medium|low) priority|acceptance criteria)$/;

export function hintsInTitle(written: string, line: number): Hint[] {
  const text = wordsToRead(written).replace(PREFIX, '');
  const remarks = remarksIn(text).flatMap((remark) => findingOf(remark, text) ?? []);
  const awaited = DEPENDS_ON.exec(text)?.[1];
  const findings = [...remarks, ...emojiIn(text), ...strikeIn(text)];
  if (awaited)
    findings.push({ meaning: 'dependency', awaited, sure: true, reason: `it depends on ${quoted(awaited)}` });
  return findings.map((finding) => ({ ...finding, line }));
}

/** Of a heading, a caption or a parent item. The title of a whole file counts only if it is a status and no more. */
export function hintInSectionName(written: string, line: number, isFileTitle = false): Hint | undefined {
  const text = wordsToRead(written);
  const name = plainWords(text.replace(/\([^()]*\)/g, ''));
  const reason = `it is listed under ${quoted(written.replaceAll('**', ''))}`;
  const whole = isFileTitle ? meaningOf(name) : meaningOfName(name);
  if (whole) return { meaning: whole, line, reason, sure: true };
  if (isFileTitle) return undefined;

  const parts = text.replace(/^[^:—–]*\d[^:—–]*[:—–]/, '').split(/[()/&—–]| - /);
  const named = parts.flatMap((part, index) => {
    const meaning = meaningOfName(plainWords(part), index > 0);
    return meaning ? { meaning, line, sure: true } : [];
  });
  // An emoji before a name may be an ornament, and before "To do" it is one.
  const remarks = hintsInTitle(text.replace(LEADING_EMOJI, ''), line);
  const ornaments = isNameOfWork(name) ? [] : emojiIn(text).map((each) => ({ ...each, line, sure: false }));
  // The open items of a phase that is in progress are what is left to do.
  const hint = [...remarks, ...named, ...ornaments].find(
    ({ meaning }) => meaning !== 'under way' && meaning !== 'dependency',
  );
  return hint && { ...hint, reason };
}

/** Whether a section is called what a list of open work would be. */
export function isNameOfWork(text: string): boolean {
  const name = plainWords(text.slice(0, 100));
  return name !== '' && (NAME_OF_WORK.test(name) || EVERYDAY_WORDS.open.test(name));
}

function meaningOfName(name: string, isRemark = false): Hint['meaning'] | undefined {
  if (name.length > 60) return undefined;
  const phrase = AROUND_SECTION_NAME.exec(name)?.[1] ?? WITH_DETAIL.exec(name)?.[1];
  // "Complete the features" and "Skip list" are work.
  if (phrase && (phrase === name || !/^(complete|skip|duplicate|defer)$/.test(phrase)))
    return meaningOf(phrase);
  return isRemark ? undefined : SECTION_NAMES.find(([, pattern]) => pattern.test(name))?.[0];
}

function findingOf(remark: Remark, text: string): Finding | undefined {
  const sure = certaintyOf(remark, text);
  if (sure === undefined) return undefined;
  const awaited = awaitedIn(remark);
  const said = awaited.awaited ? `${remark.phrase}${remark.after.split(/[)\]]/)[0] ?? ''}` : remark.phrase;
  const isPartial = /\b(mostly|partly|partially) [*_]*$/i.test(remark.before);
  const isClear = sure && !isPartial && !(remark.closing !== 'detail' && ALSO_DESCRIBES.test(remark.phrase));
  return { meaning: remark.meaning, reason: `it is marked ${quoted(said)}`, sure: isClear, ...awaited };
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

function emojiIn(text: string): Finding[] {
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
