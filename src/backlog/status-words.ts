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

export const EVERYDAY_WORDS: StatusWords = {
  open: /^(|none|to ?do|open|new|pending|ready|backlog|(un)?planned|not started)$/,
  done: /^(done|completed?|closed|finished)$/,
};

const UNDER_WAY =
  /^(in ?progress|doing|wip|started|hooked|planning|implementing|qa( fail| passed)?|(in |plan |code |ready for )?review|awaiting operator)$/;
const SET_ASIDE = /^(blocked|deferred|on hold|paused|pinned|optional)$/;
const DROPPED = /^(cancell?ed|won'?t ?(do|fix)|dropped|skipped|obsolete|superseded)$/;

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

export function statusFromWords(raw: string, words: StatusWords, line: number, notes: Notes): StoryStatus {
  const word = plainWords(raw);
  const quoted = `"${oneLine(raw, 60)}"`;
  if (words.done.test(word)) return DONE;
  if (words.open.test(word)) return OPEN;
  if (UNDER_WAY.test(word)) return excluded(`its status ${quoted} says that it is under way elsewhere`);
  if (SET_ASIDE.test(word)) return excluded(`its status is ${quoted}`);
  if (DROPPED.test(word)) return excluded(`its status is ${quoted}`, false);
  notes.warn(line, `The status ${quoted} is unknown, so the story is neither run nor counted as done.`);
  return excluded(`its status ${quoted} is unknown`, false);
}

/** Words, `P0` to `P4` and bare numbers share one scale, on which `P2`, `core` and 3 are normal. */
export function priorityOf(raw: string, line: number, notes: Notes): number {
  if (/^-?\d+(\.\d+)?(e[-+]?\d\d?)?$/i.test(raw.trim())) return Number(raw);
  const word = plainWords(raw.split(/[(,;—–]| - /)[0] ?? '');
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
