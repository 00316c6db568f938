// Tells a remark about a story, as in "Export (blocked)", from its own words, as in "Fix blocked popups".
import { withoutControls } from '../../domain/text.ts';
import { EVERYDAY_WORDS, type Meaning, meaningOf, plainWords, STATUS_PHRASE } from '../status-words.ts';

/** A status phrase, and how it stands among the other words. */
export interface Remark {
  meaning: Meaning;
  phrase: string;
  /** What sets it apart from what precedes it. */
  opening: 'start' | 'label' | 'bracket' | 'dash' | 'sentence' | 'clause' | 'none';
  /** `detail` is what goes with such a phrase, as in "done in #12" or "deferred until May". */
  closing: 'end' | 'punctuation' | 'detail' | 'capital' | 'words';
  before: string;
  after: string;
}

/** Remarks stand at the ends of a text, so the middle of a very long one is not read. */
const READ_AT_EACH_END = 400;
const CONTEXT = 80;

const PHRASE = new RegExp(`(?<![\\p{L}\\p{N}/-])${STATUS_PHRASE}(?![\\p{L}\\p{N}/']|-\\p{L})`, 'giu');
const LEAD_IN =
  /(?:\b(?:(?:this(?: \w+)?|it) (?:is|was|has been)|we(?: have)?|already|now|currently|still|maybe|(?:(?:leave|left|saved|keep)(?: it| this)? )?for|do(?: this| it)?|moved to|all|mostly|partly|partially) ){0,3}[*_]{0,3}$/i;
const OPENINGS: [Remark['opening'], RegExp][] = [
  [
    'label',
    /(?:^|[^\p{L}\s]|\s\s|\.\s)\s?[*_]{0,2}(?:(?:status|state|resolution|labels|tags)[*_]{0,2} ?[:：|=]|(?<=^[*_]*)status(?:\*\*| [—–-]) )[^\p{L}\p{N}]*$/iu,
  ],
  ['start', /^[^\p{L}\p{N}([{]*$/u],
  ['bracket', /(?:[([{（【]|<!--)[^\p{L}\p{N})\]]*$/u],
  ['dash', /(?:[—–|·→←]|\s(?:--?>?|<-|=>|\/\/)|~~|\p{Extended_Pictographic})[^\p{L}\p{N}]*$/u],
  ['sentence', /[.!?;][*_]{0,3}\s+$/],
  ['clause', /[,:：][*_]{0,3}\s+$/],
];
const REFERENCE =
  /(?:[#@!]\w|v?\d+[./-]\d|v\d|\d{4}|(?:pr|mr|commit|sprint|release|version|phase|main|master|may)\b|[a-z]+-?\d|(?=[a-f]*\d)[\da-f]{7}|(?:\d+ )?(?:jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)\w* \d)/
    .source;
const DETAILS: Record<Meaning, RegExp> = {
  done: new RegExp(
    `^ (?:(?:(?:in|on|via|with|as of|as part of|since) )?${REFERENCE}|by (?!default|the|an? )|already|elsewhere|upstream|yesterday|last (?:week|month|sprint|year))`,
    'i',
  ),
  dropped: new RegExp(
    `^ (?:(?:(?:in|on|by|of|for) )?${REFERENCE}|because|since|due to|in favou?r|(?:for )?now|for (?:the )?(?:mvp|this release)|by (?!default)|after all|any ?more|(?:this|it)\\b)`,
    'i',
  ),
  blocked:
    /^ (?:by (?!default)|(?:on|for(?! (?:\d|\w+ (?:second|minute|hour|day)))|until|till|yet|pending|because|due to|since|upstream)\b)/i,
  later:
    /^ (?:to|until|till|for|because|due to|pending|indefinitely|(?:work|enhancement|release|version|phase|maybe)\b(?! \w))\b/i,
  'under way': /^ (?:by|since|on branch|in (?:#|pr\b))/i,
};

/** The text without what is only quoted, such as code, and without the targets of links. */
export function wordsToRead(written: string): string {
  const ends =
    written.length > 2 * READ_AT_EACH_END
      ? `${written.slice(0, READ_AT_EACH_END)} ${written.slice(-READ_AT_EACH_END)}`
      : written;
  return withoutControls(ends)
    .replace(/((?:status|state)[*_: |]{1,6}|(?:depends on|blocked by)[*_: ]{1,6})`([^`]*)`/gi, '$1$2')
    .replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|"[^"]*"|“[^“”]*”/g, '‹quoted›')
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/<\/?(?:s|del|strike)>/gi, '~~')
    .replace(/:(?:white_check_mark|heavy_check_mark):/g, '✅')
    .replace(/<\/?(?:b|strong|i|em)>|\uFE0F/gi, '')
    .replaceAll('’', "'")
    .replaceAll('\u00a0', ' ')
    .trim();
}

/** `text` comes from `wordsToRead`. */
export function remarksIn(text: string): Remark[] {
  return [...text.matchAll(PHRASE)].flatMap(({ 0: phrase, index }): Remark[] => {
    const meaning = meaningOf(phrase);
    const after = text.slice(index + phrase.length).replace(/^[*_]+/, '');
    if (!meaning) return [];
    const closing = closingOf(after, meaning);
    const before = text.slice(Math.max(0, index - CONTEXT), index);
    const apart = before.replace(LEAD_IN, '');
    const opening = OPENINGS.find(([, pattern]) => pattern.test(apart))?.[0] ?? 'none';
    return isInListOfStatuses(apart, after) ? [] : [{ meaning, phrase, opening, closing, before, after }];
  });
}

/** What follows "blocked by" or "waiting for". */
export function awaitedIn({ meaning, after }: Remark): { awaited?: string } {
  const awaited =
    meaning === 'blocked' && /^ (?:by|on|for)\b[*_:\s]*((?:\([^()]*\)|[^()|·\]])+)/i.exec(after)?.[1];
  return awaited ? { awaited } : {};
}

/** Whether more follows the phrase than goes with a status, so that it may only describe something. */
export function runsOn({ closing }: Remark): boolean {
  return closing === 'words' || closing === 'capital';
}

export function isStatusWord(text: string): boolean {
  const word = plainWords(text);
  return (
    word !== '' && (EVERYDAY_WORDS.open.test(word) || meaningOf(word) !== undefined || word === 'active')
  );
}

function closingOf(after: string, meaning: Meaning): Remark['closing'] {
  const next = after.slice(0, CONTEXT);
  if (/^[^\p{L}\p{N}]*$/u.test(next)) return 'end';
  if (/^\s*(?:[:：;,.!?()[\]—–|·]|--?>?\s|\p{Extended_Pictographic})/u.test(next)) return 'punctuation';
  if (DETAILS[meaning].test(next)) return 'detail';
  return /^ \p{Lu}/u.test(next) ? 'capital' : 'words';
}

/** As in "Filter by state (open, blocked, done)". */
function isInListOfStatuses(before: string, after: string): boolean {
  const previous = /([\p{L} -]+)(?:,|\/|→|->|\|)\s*$/u.exec(before)?.[1];
  const next = /^\s*(?:,|\/|→|->|\|)([\p{L} -]{1,20}?)(?:[,/|)→]| or | and |->|$)/u.exec(after)?.[1];
  const isOpenWord = (word = ''): boolean => isStatusWord(word) && meaningOf(plainWords(word)) === undefined;
  const continues = /^\s*(?:,[\p{L} -]{1,20}(?:,| or | and )|[/→]|->)/u.test(after);
  return isStatusWord(previous ?? '') || isOpenWord(next) || (continues && isStatusWord(next ?? ''));
}
