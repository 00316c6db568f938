// What the name of a section says about all the work in it.
import { EVERYDAY_WORDS, meaningOf, plainWords, STATUS_PHRASE } from '../status-words.ts';
import { type Hint, inQuotes } from './hint.ts';
import { wordsToRead } from './remarks.ts';
import { emojiIn, hintsInTitle, LEADING_EMOJI } from './titles.ts';

/** Words that may stand around a status in a name, as in "Recently completed tasks". */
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
  ['done', /^change ?log$/],
  [
    'dropped',
    /^(archived?( (tasks|items|stories))?|non ?goals|graveyard|won'?t haves?|(status )?legend|key|definition of done)$/,
  ],
  [
    'later',
    /^(future (?!proof).*|optional( (tasks|features|enhancements|improvements))?|long term|maybe|ideas|wish ?list|parking lot|back ?burner|stretch)$/,
  ],
];
const NAME_OF_WORK =
  /^(to ?dos?|to do list|tasks?|check ?list|next( up| steps)?|now|remaining( \w+)?|open \w+|bugs|features|(high|medium|low) priority|acceptance criteria)$/;

/** Of a heading, a caption or a parent item. The title of a whole file counts only if it is a status and no more. */
export function hintInSectionName(written: string, line: number, isFileTitle = false): Hint | undefined {
  const text = wordsToRead(written);
  const name = plainWords(text.replace(/\([^()]*\)/g, ''));
  const reason = `it is listed under ${inQuotes(written.replaceAll('**', ''))}`;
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
