import { closest, distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { oneLine } from '../domain/text.ts';
import type { KeyPath } from './document.ts';
import { isMapping } from './values.ts';

/** A fault that knows its key, but not yet its line. */
export interface Problem {
  path: KeyPath;
  cause: string;
  remedy?: string;
}

type Issue = z.core.$ZodIssue;

const REQUIRED: Record<string, string> = {
  agent: 'Add a line such as `agent: claude`.',
  checks: 'Add the commands that must pass, such as `checks: [npm test]`.',
};

/** The schema's complaints about `data`, in words for people. */
export function problemsOf(issues: Issue[], data: unknown, within: KeyPath = []): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const path = [...within, ...issue.path];
    const value = valueAt(data, path);
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => unknownKey(path, key, issue.message.split(', ')));
    }
    if (issue.code === 'invalid_union' && issue.message === 'Invalid input') {
      return problemsOf(intendedForm(issue.errors, value), data, path);
    }
    if (value === undefined) {
      const remedy = REQUIRED[keyNameOf(path)] ?? `Set it to ${issue.message}.`;
      return [{ path, cause: `${keyNameOf(path)} is missing.`, remedy }];
    }
    const cause = `${keyNameOf(path)} must be ${issue.message}, not ${shown(value)}.`;
    return [{ path, cause, remedy: remedyFor(issue, value) }];
  });
}

/** Of the forms that a value may take, the complaints about the one that it comes closest to. */
function intendedForm(forms: Issue[][], value: unknown): Issue[] {
  const [best = []] = forms.toSorted((a, b) => mismatch(a, value) - mismatch(b, value));
  return best;
}

function mismatch(issues: Issue[], value: unknown): number {
  const ofAnotherType = Number.MAX_SAFE_INTEGER;
  const scores = issues.map((issue) => {
    if (issue.path.length > 0) return 0;
    if (issue.code === 'invalid_union') return mismatch(intendedForm(issue.errors, value), value);
    if (issue.code === 'unrecognized_keys') return issue.keys.length;
    if (issue.code === 'invalid_value') return typeof value === 'string' ? 0 : ofAnotherType;
    return issue.code === 'invalid_type' ? ofAnotherType : 0;
  });
  return scores.reduce((worst, score) => Math.max(worst, score), 0);
}

function unknownKey(parent: KeyPath, key: string, known: string[]): Problem {
  const guess = likeliest(key, known);
  const otherwise = key.includes(' ')
    ? 'If this is a command that holds ": ", put it in quotes.'
    : `The nearest is "${closest(key, known)}". The keys here are ${known.join(', ')}.`;
  const remedy = guess ? `Did you mean "${guess}"?` : otherwise;
  const place = parent.length > 0 ? ` in ${keyNameOf(parent)}` : '';
  return { path: [...parent, key], cause: `Unknown key "${oneLine(key, 60)}"${place}.`, remedy };
}

function remedyFor(issue: Issue, value: unknown): string | undefined {
  if (issue.code === 'invalid_value' && typeof value === 'string') {
    const guess = likeliest(value, issue.values.map(String));
    return guess && `Did you mean "${guess}"?`;
  }
  if (issue.code === 'invalid_type' && issue.expected === 'string' && value !== null) {
    return 'If it is text that starts with [ or {, or holds ": ", put it in quotes.';
  }
  return undefined;
}

function likeliest(typed: string, known: string[]): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, '');
  const word = plain(typed);
  const nearest = closest(word, known.map(plain));
  const similar = distance(word, nearest) <= Math.ceil(nearest.length / 3) ? nearest : undefined;
  return known.find((name) => (similar ? plain(name) === similar : word.startsWith(plain(name))));
}

function valueAt(data: unknown, path: KeyPath): unknown {
  // A lone item stands for a list of one, so a path may lead on past it.
  const step = (value: unknown, key: PropertyKey): unknown =>
    typeof value === 'object' && value !== null ? Reflect.get(value, key) : value;
  return path.reduce(step, data);
}

export function keyNameOf(path: KeyPath): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return oneLine(steps.join('').slice(1)) || 'The file';
}

function shown(value: unknown): string {
  // What follows `NAME=` may be a secret.
  if (typeof value === 'string') return `"${oneLine(value.replace(/=.+/s, '=…'), 60)}"`;
  if (Array.isArray(value)) return value.length > 0 ? 'a list' : 'an empty list';
  return isMapping(value) ? 'a mapping' : 'empty';
}
