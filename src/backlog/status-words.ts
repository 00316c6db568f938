// The words that backlogs use for statuses, priorities and risks.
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
    "cancell?ed|(?:won'?t|will not|don'?t|do not) (?:do|fix|implement|build)|not (?:doing|planned|needed|wanted|happening)|" +
    'no longer (?:needed|wanted|required|relevant|necessary|planned)|dropped|abandoned|rejected|declined|discarded|' +
    'decided (?:against|not to (?:do|build|implement))|scrapped|withdrawn|descoped|removed|skip(?:ped)?|obsolete|superseded|duplicate|out of scope',
  blocked: 'blocked|on hold|paused|a?waiting|stalled',
  later:
    'later|defer(?:red)?|postponed|parked|shelved|some day|ice box|future|not (?:for )?(?:now|yet)|' +
    'post (?:mvp|launch|v?1(?:\\.0)?)|nice to haves?|stretch goals?|(?:moved|pushed) to (?:v\\d|(?:the )?(?:backlog|next \\w+)|phase \\d)',
  'under way': 'in progress|wip|doing|under way|in review',
};
const JOINED = Object.entries(PHRASES).map(
  ([meaning, pattern]) => [meaning as Meaning, pattern.replaceAll(' ', '[ _-]?')] as const,
);
export const STATUS_PHRASE = `(?:${JOINED.map(([, pattern]) => pattern).join('|')})`;
const WHOLE_PHRASES = JOINED.map(
  ([meaning, pattern]) => [meaning, new RegExp(`^(?:${pattern})$`, 'i')] as const,
);

const EMOJI: [Meaning, RegExp][] = [
  ['done', /[✅✔✓☑]/u],
  ['dropped', /[❌✖✗✘🚫]/u],
  ['blocked', /[⛔🛑⏸]/u],
  ['later', /[🧊💤]/u],
  ['under way', /[🚧⏳⌛]/u],
];
export const STATUS_EMOJI = `(?:${EMOJI.map(([, { source }]) => source).join('|')})`;

export const EVERYDAY_WORDS: StatusWords = {
  open: /^(|none|to ?do|open|new|pending|ready|backlog|(un)?planned|not (yet )?(started|done|implemented))$/,
  done: new RegExp(`^(${PHRASES.done})$`),
};

/** Words that say something only as the value of a status. */
const WORKFLOW_STAGE =
  /^(started|hooked|planning|implementing|qa( fail| passed)?|(plan |code |ready for )?review|awaiting operator)$/;
const SET_ASIDE = /^(pinned|optional|idea)$/;

const PRIORITIES = [
  /^(blocker|urgent|highest)$/,
  /^critical( bug)?$/,
  /^high( risk)?$/,
  /^(core|medium|normal)$/,
  /^low( risk)?$/,
  /^(polish|lowest)$/,
];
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

export function statusFromWords(raw: string, words: StatusWords, line: number, notes: Notes): StoryStatus {
  const word = plainWords(raw);
  const quoted = `"${oneLine(raw, 60)}"`;
  const emoji = word === '' ? /\p{Extended_Pictographic}|[✓✗✘]/u.exec(raw)?.[0] : undefined;
  const meaning = meaningOf(emoji ?? word);
  if (emoji ? meaning === 'done' : words.done.test(word)) return DONE;
  if (emoji ? /[⬜🔲📋🆕]/u.test(emoji) : words.open.test(word)) return OPEN;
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
  const level = /^p(\d)\b/.exec(word)?.[1];
  if (level) return Number(level) + 1;
  const rank = PRIORITIES.findIndex((pattern) => pattern.test(word));
  if (rank < 0 && word !== '')
    notes.warn(
      line,
      `The priority "${oneLine(raw, 60)}" is unknown. Use high, medium, low, P0 to P4 or a number.`,
    );
  return rank < 0 ? NORMAL_PRIORITY : rank;
}

export function riskOf(raw: string, line: number, notes: Notes): Risk {
  const [word = ''] = plainWords(raw).split(' ');
  if (word === 'low') return 'low';
  if (word === 'high' || word === 'critical') return 'high';
  if (!['', 'normal', 'medium'].includes(word))
    notes.warn(line, `The risk "${oneLine(raw, 60)}" is unknown. Use low, normal or high.`);
  return 'normal';
}
