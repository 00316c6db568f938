// What CI and the reviews say of a pull request that has all its commits.
import { type CiVerdict, feedbackOfCi, judgeCi, namesOfResults } from '../../delivery/pull-requests/ci.ts';
import { type Discussion, type Feedback, reviewObjection } from '../../delivery/pull-requests/discussion.ts';
import type { CiResult, ForgePullRequest } from '../../forges/types.ts';
import { owesAnswers } from '../../repository/records/pull-requests.ts';
import { git } from '../../repository/git/git.ts';
import { digest } from '../../system/files.ts';
import { type NextStep, type Standing, waitFor } from './assess.ts';
import { discussionOf, type PullRequestContext } from './context.ts';

export async function judgeHead(standing: Standing, pull: ForgePullRequest): Promise<NextStep> {
  const { ref, record, settings, base } = standing;
  const { head } = pull;
  if (owesAnswers(record)) return { next: { kind: 'answer' } };

  const { feedback, ci, verdicts } = await readFeedback(standing, base, head);
  if (feedback.some(({ kind }) => kind !== 'remark')) {
    const isRed = ci.kind === 'red' && feedback.some(({ kind }) => kind === 'ci');
    const reason = isRed ? `CI is red (${namesOfResults(ci.results)})` : 'Changes are requested';
    return { next: { kind: 'revise', feedback: feedback.map(({ key }) => key) }, reason };
  }

  const isUnsettled = ci.kind === 'pending' || (ci.kind === 'silent' && settings.waitForCi > 0);
  if (isUnsettled && ref.withoutCi !== head) {
    const reason = `Waits for CI${ci.kind === 'pending' ? ` (${namesOfResults(ci.results)})` : ''}`;
    return { next: { kind: 'await-ci', head }, reason };
  }
  if (ci.kind === 'red')
    return waitFor(`CI is red (${namesOfResults(ci.results)}), and no revision has mended it`, true);
  if (ci.kind === 'inherited')
    return waitFor(`CI is red (${namesOfResults(ci.results)}), as it is on the base`);

  const isIgnored = record.feedback.some(
    (each) => each.outcome === 'given-up' && each.head === head && !each.key.startsWith('ci-'),
  );
  const objection = reviewObjection(verdicts, head, settings.merge === 'approved' || isIgnored);
  if (objection) return waitFor(objection);
  if (settings.merge === 'never') return waitFor('Waits for a person to merge it');
  if (pull.isDraft) return waitFor('It is a draft');
  const said = JSON.stringify([ci.kind, verdicts.map(({ id, verdict }) => [id, verdict])]);
  return {
    next: { kind: 'merge', base, head, verdicts: digest(said) },
    reason: 'Waits for its turn to be merged',
  };
}

/** `feedback` is what has not been taken up yet. A result for any other head is ignored. */
export async function readFeedback(
  context: PullRequestContext,
  base: string,
  head: string,
): Promise<Pick<Discussion, 'feedback' | 'verdicts'> & { ci: CiVerdict }> {
  const { forge, repo, record } = context;
  const results = await forge.ciResults(head);
  const onBase: CiResult[] = [];
  if (results.some(({ state }) => state === 'red')) {
    const start = await git(['merge-base', base, head], repo.git.clone.inClone);
    for (const commit of new Set([start, base])) onBase.push(...(await forge.ciResults(commit)));
  }
  const ci = judgeCi(results, onBase);
  const { feedback, answered, verdicts } = await discussionOf(context);
  const isNew = ({ key }: Feedback): boolean =>
    !answered.has(key) && !record.feedback.some((each) => each.key === key);
  const failures = ci.kind === 'red' ? feedbackOfCi(head, ci.results) : [];
  return { ci, verdicts, feedback: [...failures, ...feedback].filter(isNew) };
}
