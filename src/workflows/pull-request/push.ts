import type { ActionOf, Assessment, Obstacle } from '../../domain/pull-requests.ts';
import { count } from '../../domain/text.ts';
import type { EvidenceFile } from '../../domain/workflow-messages.ts';
import { FollowedPullRequest } from './followed.ts';

/** Nothing is pushed before it has passed the checks on the base. */
export async function proveAndPush(
  pull: FollowedPullRequest,
  seen: Assessment,
  action: ActionOf<'push'>,
): Promise<void> {
  const built = await pull.child
    .step('replay on the base, and check')
    .buildPullRequest({ ref: pull.ref, action });
  if (built.kind !== 'proven') return overcome(pull, seen, built);
  await pull.call('push', (forge) => forge.pushPullRequest(pull.ref, built));
}

export async function overcome(
  pull: FollowedPullRequest,
  seen: Assessment,
  obstacle: Obstacle,
): Promise<void> {
  pull.show({ ...seen.status, reason: obstacle.reason });
  switch (obstacle.kind) {
    case 'old-base':
      pull.child.run.tell({ type: 'base-moved', commit: obstacle.base });
      return pull.awaitChange(seen);
    case 'waits':
      return pull.awaitChange(seen);
    case 'red':
      return reviseFor(pull, seen, obstacle);
    case 'conflict':
      await pull.ask(seen, obstacle.reason, { approve: 'try again, once you have put it right' });
  }
}

/** Has the run revise its stories for the feedback, for a bounded number of rounds and then on a person's word. */
export async function reviseFor(
  pull: FollowedPullRequest,
  seen: Assessment,
  { reason, evidence }: { reason: string; evidence?: EvidenceFile },
): Promise<void> {
  let advice: string | undefined;
  if (seen.rounds >= pull.input.settings.rounds) {
    const decision = await pull.ask(seen, `${reason}, after ${count(seen.rounds, 'round')} of revisions.`, {
      approve: 'try one more round',
      answer: 'try one more round, with your words',
    });
    if (!decision) return;
    advice = decision.text;
  }
  const stories = await pull.call('file the feedback', (forge) =>
    forge.fileFeedback(pull.ref, { round: seen.rounds + 1, evidence, advice }),
  );
  pull.child.run.tell({ type: 'revisions', stories });
}
