import { inline } from '../../domain/text.ts';
import type { CiResult } from '../../forges/types.ts';
import { shortId } from '../../repository/git/user-refs.ts';
import { digest } from '../../system/files.ts';
import type { Feedback } from './discussion.ts';

/** `inherited` are red on the base too, and so are not the pull request's fault. */
export type CiVerdict =
  { kind: 'green' | 'silent' } | { kind: 'pending' | 'inherited' | 'red'; results: CiResult[] };

/** `onBase` are the results of the commits of the base that CI may have built it with. */
export function judgeCi(results: CiResult[], onBase: CiResult[]): CiVerdict {
  const isOnBase = ({ name }: CiResult, state: CiResult['state']): boolean =>
    onBase.some((other) => other.name === name && other.state === state);
  const red = results.filter(({ state }) => state === 'red');
  const unexplained = red.filter((result) => !isOnBase(result, 'red'));
  const own = unexplained.filter((result) => !isOnBase(result, 'pending'));
  if (own.length > 0) return { kind: 'red', results: own };
  const pending = [...results.filter(({ state }) => state === 'pending'), ...unexplained];
  if (pending.length > 0) return { kind: 'pending', results: pending };
  if (red.length > 0) return { kind: 'inherited', results: red };
  return { kind: results.length > 0 ? 'green' : 'silent' };
}

export function namesOfResults(results: CiResult[]): string {
  return inline(results.map(({ name }) => name).sort(), 3);
}

/** One piece of feedback for each job and head, however often the job is run again. */
export function feedbackOfCi(head: string, results: CiResult[]): Feedback[] {
  return results.map((result) => ({
    kind: 'ci',
    key: `ci-${shortId(head)}-${digest(result.name, 8)}`,
    result,
  }));
}
