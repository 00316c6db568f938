// The answers that an agent offers with its question, and what a person's reply to them means.
import { clip, oneLine } from './text.ts';

export interface AnswerOptions {
  /** Answers to choose from. People know them by their numbers, from 1. */
  options?: string[];
  /** The answer that the agent would take, which need not be one of `options`. */
  recommended?: string;
}

/** The words that the agent and the record get, or why the person must say it again. */
export type MeantWords = { text: string | undefined } | { ambiguity: { cause: string; remedy: string } };

// An ask is in the run's memo, whose size the server limits.
const MOST_OPTIONS = 8;
const OPTION_LENGTH = 300;

/** What an agent offered, on single lines, without blanks and repeats. */
export function tidyOptions(given: AnswerOptions): AnswerOptions {
  const all = (given.options ?? []).map((option) => oneLine(option, OPTION_LENGTH));
  const options = [...new Set(all.filter(Boolean))].slice(0, MOST_OPTIONS);
  const words = oneLine(given.recommended ?? '', OPTION_LENGTH);
  // Models also recommend by number.
  const numbered = isAmbiguous(all, words) ? undefined : all[numberIn(all, words) - 1];
  const recommended = options.find((option) => isSame(option, words)) ?? numbered ?? words;
  return { ...(options.length > 0 && { options }), ...(recommended && { recommended }) };
}

export function optionLines({ options = [], recommended }: AnswerOptions, width = OPTION_LENGTH): string[] {
  return [
    ...options.map(
      (option, i) => `${i + 1}. ${clip(option, width)}${option === recommended ? ' (recommended)' : ''}`,
    ),
    ...(recommended && !options.includes(recommended) ? [`Recommended: ${clip(recommended, width)}`] : []),
  ];
}

/** `approve` takes the recommendation, and an answer that is an option's number stands for that option. */
export function meantWords(
  { options = [], recommended }: AnswerOptions,
  verb: string,
  text?: string,
): MeantWords {
  if (verb === 'approve' && recommended)
    return { text: `Take the recommended answer: ${recommended}${text ? `\n${text}` : ''}` };
  const words = verb === 'answer' && text ? text.trim() : '';
  const number = numberIn(options, words);
  const option = options[number - 1];
  if (option === undefined) return { text };
  if (!isAmbiguous(options, words)) return { text: option };
  return {
    ambiguity: {
      cause: `"${words}" may mean option ${number} (${option}) or the number itself.`,
      remedy: `Answer "option ${number}", or say it in words.`,
    },
  };
}

/** The option that the words name by its number, or else 0. Words that are an option themselves name no other. */
function numberIn(options: string[], words: string): number {
  if (options.some((option) => isSame(option, words))) return 0;
  return Number(/^(?:option\s*)?(\d+)\.?$/i.exec(words)?.[1] ?? 0);
}

/** A bare number may be an amount where the options are amounts, or where another option has that number in it. */
function isAmbiguous(options: string[], words: string): boolean {
  const bare = /^(\d+)\.?$/.exec(words)?.[1];
  if (bare === undefined) return false;
  const has = (option = ''): boolean => option.match(/\d+/g)?.includes(bare) ?? false;
  const others = options.filter((_, i) => i + 1 !== Number(bare));
  return (
    others.some(has) || (!has(options[Number(bare) - 1]) && options.some((option) => /^\d/.test(option)))
  );
}

function isSame(option: string, words: string): boolean {
  return option.toLowerCase() === words.toLowerCase();
}
