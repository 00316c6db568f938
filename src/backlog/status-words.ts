// The words that backlogs use for statuses, priorities and risks.
import { priorityOfWords } from '../domain/priority.ts';
import type { Risk, StoryStatus } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import type { Notes } from './reader-types.ts';

/** The words that a format takes for open and for done, in the spelling of `plainWords`. */
export interface StatusWords {
  open: RegExp;
  done: RegExp;
}

export const OPEN: StoryStatus = { state: 'open' };
export const DONE: StoryStatus = { state: 'done' };

/** The reasons for which work is not to be built now. */
export type Meaning = 'done' | 'dropped' | 'blocked' | 'later' | 'under way';

/** Patterns for what people write anywhere. A space stands for any way of joining two words. */
const PHRASES: Record<Meaning, string> = {
  done: 'done|completed?|finished|closed|shipped|released|merged|landed|delivered|implemented|fixed|resolved',
  dropped:
    "cancell?ed|(?:won'?t|will not|don'?t|do not) (?:do|fix|implement|build)|(?:won'?t|will not) be (?:done|fixed|implemented|built)|" +
    'not (?:doing|planned|needed|wanted|happening|in scope)|' +
    'no longer (?:needed|wanted|required|relevant|necessary|planned)|dropped|abandoned|rejected|declined|discarded|' +
    'decided (?:against|not to (?:do|build|implement))|scrapped|withdrawn|descoped|removed|skip(?:ped)?|obsolete|superseded|duplicate|out of scope',
  blocked: "blocked|on hold|paused|a?waiting|stalled|(?:don'?t|do not) start(?: this| it)?",
  later:
    'later|defer(?:red)?|postponed|parked|shelved|some day|ice box|future|not (?:for )?now|not yet(?: needed|(?!\\W?[a-z]))|' +
    'post (?:mvp|launch|v?1(?:\\.0)?)|nice to haves?|stretch goals?|(?:moved|pushed) to (?:v\\d|(?:the )?(?:backlog|next \\w+)|phase \\d)',
  'under way': 'in progress|wip|doing|under way|in review',
};
/** These set work aside only as a remark of their own, and never for sure: a field can be "optional" too. */
const HEDGES: Partial<Record<Meaning, string>> = {
  done: 'already (?:built|exists?|there)',
  dropped: 'n/a|not (?:applicable|required|necessary)|unnecessary|never mind|replaced by',
  blocked: 'hold|(?:pending|needs) (?:approval|decision|design|discussion)',
  later:
    'optional|maybe|tbd|eventually|v[2-9]|if time|can wait|under consideration|' +
    '(?:after|not in|not for) (?:the )?(?:mvp|launch|v\\d|this release)|' +
    '(?:planned for|in|for) (?:a |the )?(?:future|later) (?:release|version|phase)|planned for (?:v\\d|later)',
};

const joined = (patterns: Record<string, string>): string =>
  `(?:${Object.values(patterns).join('|').replaceAll(' ', '[ _-]?')})`;
const wholly = (patterns: Record<string, string>): [Meaning, RegExp][] =>
  Object.entries(patterns).map(([meaning, pattern]) => [
    meaning as Meaning,
    new RegExp(`^${joined({ pattern })}$`, 'i'),
  ]);
export const STATUS_PHRASE = joined(PHRASES);
export const HEDGE = joined(HEDGES);
const [WHOLE_PHRASES, WHOLE_HEDGES] = [wholly(PHRASES), wholly(HEDGES)];
/** These are also verbs that ask for work, as in "Complete the form" and "Skip empty rows". */
export const ALSO_A_VERB = /^(complete|skip|duplicate|defer)$/i;

const EMOJI: [Meaning, RegExp][] = [
  ['done', /[✅✔✓☑]/u],
  ['dropped', /[❌✖✗✘🚫]/u],
  ['blocked', /[⛔🛑⏸]/u],
  ['later', /[🧊💤]/u],
  ['under way', /[🚧⏳⌛]/u],
];
export const STATUS_EMOJI = `(?:${EMOJI.map(([, { source }]) => source).join('|')})`;

export const EVERYDAY_WORDS: StatusWords = {
  open: /^(|none|to ?do|open|new|pending|ready|backlog|(un)?planned|remaining|not (yet )?(started|done|implemented|completed?|finished)( yet)?)$/,
  done: new RegExp(`^(${PHRASES.done})$`),
};

/** Words that say something only as the value of a status. */
const WORKFLOW_STAGE =
  /^(started|hooked|planning|implementing|qa( fail| passed)?|(plan |code |ready for )?review|awaiting operator)$/;
const EMPTY = /^[\s*_`—–-]*$/;
const OPEN_MARK = /[⬜🔲📋🆕☐□○]|\[ ?\]/u;
const SET_ASIDE = /^(pinned|optional|idea)$/;

const NORMAL_PRIORITY = 3;

/** Lower case, with one space between words however they were joined. */
export function plainWords(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/[^\p{L}\p{N}']+/gu, ' ')
    .trim();
}

export function excluded(reason: string, runsIfNamed = true): StoryStatus {
  return { state: 'excluded', reason, runsIfNamed };
}

/** Of a whole phrase, or of one emoji. */
export function meaningOf(phrase: string): Meaning | undefined {
  return (phrase.length <= 2 ? EMOJI : WHOLE_PHRASES).find(([, pattern]) => pattern.test(phrase))?.[0];
}

export function meaningOfHedge(phrase: string): Meaning | undefined {
  return WHOLE_HEDGES.find(([, pattern]) => pattern.test(phrase))?.[0];
}

export function statusFromWords(raw: string, words: StatusWords, line: number, notes: Notes): StoryStatus {
  const word = plainWords(raw);
  const quoted = `"${oneLine(raw, 60)}"`;
  const mark = /^(?:\[[xX]\]|[^\p{L}\p{N}]*)$/u.test(raw) && !EMPTY.test(raw);
  const emoji = mark ? /\p{Extended_Pictographic}|[✓✗✘]/u.exec(raw)?.[0] : undefined;
  const meaning = mark && /x/i.test(raw) ? 'done' : meaningOf(emoji ?? word);
  if (!raw.includes('?')) {
    if (mark ? meaning === 'done' : words.done.test(word)) return DONE;
    if (mark ? OPEN_MARK.test(raw) : words.open.test(word)) return OPEN;
  }
  if (meaning === 'under way' || WORKFLOW_STAGE.test(word))
    return excluded(`its status ${quoted} says that it is under way elsewhere`);
  if (meaning === 'blocked' || meaning === 'later' || SET_ASIDE.test(word))
    return excluded(`its status is ${quoted}`);
  if (meaning === 'dropped') return excluded(`its status is ${quoted}`, false);
  notes.warn(line, `The status ${quoted} is unknown, so the story is neither run nor counted as done.`);
  return excluded(`its status ${quoted} is unknown`, false);
}

/** Words, `P0` to `P4` and bare numbers share one scale, on which `P2`, `core` and 3 are normal. */
export function priorityOf(raw: string, line: number, notes: Notes): number {
  if (/^-?\d+(\.\d+)?(e[-+]?\d\d?)?$/i.test(raw.trim())) return Number(raw);
  const word = plainWords(raw.split(/[(,;—–]| - /, 1)[0] ?? '');
  const rank = priorityOfWords(word);
  if (rank === undefined && word !== '')
    notes.warn(
      line,
      `The priority "${oneLine(raw, 60)}" is unknown. Use high, medium, low, P0 to P4 or a number.`,
    );
  return rank ?? NORMAL_PRIORITY;
}

export function riskOf(raw: string, line: number, notes: Notes): Risk {
  const [word = ''] = plainWords(raw).split(' ');
  if (word === 'low') return 'low';
  if (word === 'high' || word === 'critical') return 'high';
  if (!['', 'normal', 'medium'].includes(word))
    notes.warn(line, `The risk "${oneLine(raw, 60)}" is unknown. Use low, normal or high.`);
  return 'normal';
}
