// What the name of a section says about all the work in it.
import { isQualified } from '../qualifiers.ts';
import {
  ALSO_A_VERB,
  EVERYDAY_WORDS,
  HEDGE,
  type Meaning,
  meaningOf,
  meaningOfHedge,
  plainWords,
  STATUS_PHRASE,
} from '../status-words.ts';
import { type Hint, inQuotes } from './hint.ts';
import { remarksIn, wordsToRead } from './remarks.ts';
import { CONNECTIVE, emojiIn, hintsInTitle, LEADING_EMOJI } from './titles.ts';

type Reading = Pick<Hint, 'meaning' | 'sure'>;

/** Words that may stand around a status in a name, as in "Recently completed tasks". */
const SECTION_WORDS =
  'recently|previously|already|currently|possible|potential|maybe|for|and|or|the|this|last|next|week|month|year|sprint|' +
  'work|tasks?|items?|stor(?:y|ies)|features?|issues?|bugs?|ideas?|enhancements?|improvements?|plans?|goals?|' +
  'considerations?|extensions?|phases?|milestones?|releases?|versions?|roadmap|backlog|list|stuff|things|log|so far|' +
  'now|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?|[vqp]?\\d+';
const AROUND_SECTION_NAME = new RegExp(
  `^(?:(?:${SECTION_WORDS}) )*?(${STATUS_PHRASE})(?: (?:${SECTION_WORDS}|${STATUS_PHRASE})){0,6}$`,
);
/** Names that say something only of a whole section. */
const SECTION_NAMES: [Meaning, RegExp][] = [
  ['done', /^change ?log$/],
  [
    'dropped',
    /^(archived?( (tasks|items|stories))?|non ?goals|graveyard|won'?t haves?|(status )?legend|key|definition of done)$/,
  ],
  [
    'later',
    /^(optional( (tasks|features|enhancements|improvements))?|long term|maybe|ideas|wish ?list|parking lot|back ?burner|stretch)$/,
  ],
];
const AT_AN_END = `${STATUS_PHRASE}|${HEDGE}|ideas|long term|archived|deprecated`;
const STARTS_WITH_STATUS = new RegExp(`^(${AT_AN_END})(?: (.+))?$`);
const ENDS_WITH_STATUS = new RegExp(`^(.+?) (${AT_AN_END})$`);
const ASKS_FOR_WORK =
  /^(add|allow|build|create|delete|filter|fix|get|handle|hide|implement|make|mark|remove|save|show|support|view|watch)\b/;
/** As in "Launch (3/5 done)". */
const TALLY =
  /(?:\d ?(?:\/|of) ?\d{1,4}|\d ?%|(?<=[(,] ?)\d{1,4})(?: tasks| items)? (?:done|completed?|finished)\b/gi;
const NUMBERED = /^[^:—–\d]*\d[^:—–]*[:—–]/;
const NAME_OF_WORK =
  /^(to ?dos?|to do list|tasks?|check ?list|next( up| steps)?|now|remaining( \w+)?|open \w+|bugs|features|(high|medium|low) priority|acceptance criteria)$/;

/** Of a heading, a caption or a parent item. The title of a whole file counts only if it is a status and no more. */
export function hintInSectionName(written: string, line: number, isFileTitle = false): Hint | undefined {
  const text = wordsToRead(written).replace(TALLY, '');
  const bare = text.replace(/\([^()]*\)/g, '');
  const name = plainWords(bare);
  const reason = `it is listed under ${inQuotes(written.replaceAll('**', ''))}`;
  const whole = isFileTitle ? meaningOf(name) : (statusNamed(name) ?? sectionNamed(name));
  const asides = text.match(/\([^()]*\)|\?/g)?.join(' ') ?? '';
  const sure = !bare.split('/').some(isNameOfWork) && (whole !== 'done' || !isQualified(asides));
  if (whole) return { meaning: whole, line, reason, sure };
  if (isFileTitle) return undefined;

  // An emoji before a name may be an ornament, and before "To do" it is one.
  const remarks = hintsInTitle(text.replace(LEADING_EMOJI, ''), line);
  const ornaments = isNameOfWork(name) ? [] : emojiIn(text).map((each) => ({ ...each, sure: false }));
  // The open items of a phase that is in progress are what is left to do.
  const hint = [...remarks, ...readingsOfParts(text), ...ornaments].find(
    ({ meaning }) => meaning !== 'under way' && meaning !== 'dependency',
  );
  return hint && { ...hint, line, reason };
}

/** Whether a section is called what a list of open work would be. */
export function isNameOfWork(text: string): boolean {
  const name = plainWords(text.slice(0, 100));
  return name !== '' && (NAME_OF_WORK.test(name) || EVERYDAY_WORDS.open.test(name));
}

/** Of "Phase 2: Billing / Payouts (later)", the parts are the two names and the remark. */
function readingsOfParts(text: string): Reading[] {
  const [first = '', ...remarks] = text.replace(NUMBERED, '').split(/[()—–]| - /);
  const names = first.split(/[/&]/).map(plainWords);
  // "Bugs / Later" holds open work too.
  const isAllStatus = names.every((name) => statusNamed(name) ?? sectionNamed(name));
  const isPlain = !isQualified(remarks.join(' '));
  const ofNames = names.flatMap((name): Reading | [] => {
    const status = statusNamed(name);
    if (status) return { meaning: status, sure: isAllStatus && (status !== 'done' || isPlain) };
    // "Phase 3: Wishlist" may be a feature of a shop.
    const meaning = sectionNamed(name) ?? statusAtAnEnd(name);
    return meaning ? { meaning, sure: isStatusWithDetail(first) } : [];
  });
  const ofRemarks = remarks.flatMap((remark) => {
    const meaning = statusNamed(plainWords(remark));
    return meaning ? { meaning, sure: meaning !== 'done' || !isQualified(remark) } : [];
  });
  return [...ofNames, ...ofRemarks];
}

function statusNamed(name: string): Meaning | undefined {
  const phrase = name.length > 60 ? undefined : AROUND_SECTION_NAME.exec(name)?.[1];
  return phrase && (phrase === name || !ALSO_A_VERB.test(phrase)) ? meaningOf(phrase) : undefined;
}

function sectionNamed(name: string): Meaning | undefined {
  return SECTION_NAMES.find(([, pattern]) => pattern.test(name))?.[0];
}

/** As in "Rejected approaches" and "What we shipped". */
function statusAtAnEnd(numbered: string): Meaning | undefined {
  const name = numbered.replace(/^(?:\d+ ){1,4}/, '');
  if (name.split(' ').length > 6 || ASKS_FOR_WORK.test(name)) return undefined;
  const [, first, rest = ''] = STARTS_WITH_STATUS.exec(name) ?? [];
  const [, start = '', last] = ENDS_WITH_STATUS.exec(name) ?? [];
  // "Blocked users page" names one thing, where a status has a plural or a preposition after it.
  const isThing = /^proof|^(?!(?:in|on|by|for|to|until|since|from|but|this) )\S+ .*[^s]$/.test(rest);
  const isOpen =
    CONNECTIVE.test(start) || /\b(not|yet|almost|nearly|half|partly|partially|mostly)\b/.test(start);
  const phrase = first && !isThing && !ALSO_A_VERB.test(first) ? first : isOpen ? undefined : last;
  // A plan may well be about version 2.
  if (!phrase || /^(v\d|hold|tbd)$/.test(phrase)) return undefined;
  return meaningOf(phrase) ?? meaningOfHedge(phrase) ?? sectionNamed(phrase) ?? 'dropped';
}

/** As in "Done in v1.2" and "Waiting on others". */
function isStatusWithDetail(text: string): boolean {
  return remarksIn(text).some(
    ({ meaning, opening, closing, after }) =>
      opening === 'start' && closing === 'detail' && (meaning !== 'done' || !isQualified(after)),
  );
}
