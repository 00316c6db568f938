import type { Assessment, PullRequestAction } from '../domain/pull-requests.ts';
import type { ChildOutcome, PullRequestInput } from '../domain/workflow-messages.ts';
import { asChild } from './child/child.ts';
import { FollowedPullRequest } from './pull-request/followed.ts';
import { awaitCi, concludeMerge, proveAndMerge } from './pull-request/merge.ts';
import { proveAndPush, reviseFor } from './pull-request/push.ts';

/**
 * Follows one pull request: replay on the base → check → push → open, and then revisions for its feedback, until it
 * is merged. Each round starts from how the forge and the branch stand, so it can be picked up at any point.
 */
export function pullRequest(input: PullRequestInput): Promise<ChildOutcome> {
  return asChild(input, `the pull request for ${input.name}`, async (child) => {
    child.run.useSignalsOnly();
    const pull = new FollowedPullRequest(child, input);
    while (await pull.awaitRest()) {
      const seen = await pull.assess();
      if (seen.next.kind === 'end') break;
      await act(pull, seen, seen.next);
    }
    return { kind: 'done' };
  });
}

async function act(pull: FollowedPullRequest, seen: Assessment, next: PullRequestAction): Promise<void> {
  switch (next.kind) {
    case 'push':
      return proveAndPush(pull, seen, next);
    case 'revise':
      return reviseFor(pull, seen, { reason: seen.status.reason ?? '' });
    case 'resume':
      pull.child.run.tell({
        type: 'revisions',
        stories: await pull.call('resume', (forge) => forge.resumeRevisions(pull.ref, next.revisions)),
      });
      return pull.awaitChange(seen);
    case 'answer':
      return pull.call('answer the feedback', (forge) => forge.answerFeedback(pull.ref));
    case 'await-ci':
      return awaitCi(pull, seen, next);
    case 'merge':
      return proveAndMerge(pull);
    case 'conclude':
      return concludeMerge(pull, next);
    default:
      return pull.awaitChange(seen);
  }
}
