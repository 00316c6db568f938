import { sleep } from '@temporalio/workflow';
import type { ActionOf, Assessment } from '../../domain/pull-requests.ts';
import { FollowedPullRequest } from './followed.ts';
import { overcome, proveAndPush } from './push.ts';

/** A forge takes a moment to work out whether it can merge. */
const OUTDATED_WAIT_MS = 5000;
const OUTDATED_LIMIT_MS = 120_000;

/** Silence is not green. */
export async function awaitCi(
  pull: FollowedPullRequest,
  seen: Assessment,
  { head }: ActionOf<'await-ci'>,
): Promise<void> {
  const limit = pull.input.settings.waitForCi || pull.input.outage;
  if (pull.ciWait?.head !== head) pull.ciWait = { head, until: Date.now() + limit };
  const left = Math.max(pull.ciWait.until - Date.now(), 1);
  if (!(await pull.unlessChanged(seen, () => sleep(left, { summary: 'wait for CI' }).then(() => true))))
    return;

  const decision = await pull.ask(
    seen,
    `CI has given no result for ${head.slice(0, 10)}. ${seen.status.reason ?? ''}.`,
    {
      approve: 'go on without it, for this commit',
      answer: 'wait as long again',
    },
  );
  if (decision?.verb === 'approve') pull.withoutCi = head;
  if (decision) pull.ciWait = undefined;
}

/** Merges only the head that was proven, on the base that it was proven with. */
export async function proveAndMerge(pull: FollowedPullRequest): Promise<void> {
  if (!(await pull.awaitTurn())) return;
  // The one before it in the queue has moved the base.
  const seen = await pull.assess();
  const action = seen.next;
  if (action.kind !== 'merge') return;
  const proof = await pull.child.step('check on the base').provePullRequest({ ref: pull.ref, action });
  if (proof.kind !== 'proven') return overcome(pull, seen, proof);

  const response = await pull.call('merge', (forge) => forge.mergePullRequest(pull.ref, action, proof));
  if (response.kind === 'merged') return;
  if (response.kind === 'refused') return awaitRules(pull, seen, response.reason);

  const { head, base } = action;
  if (pull.putOff?.head !== head || pull.putOff.base !== base)
    pull.putOff = { head, base, since: Date.now() };
  if (response.kind === 'outdated' && Date.now() - pull.putOff.since < OUTDATED_LIMIT_MS)
    return sleep(Math.min(pull.input.settings.poll, OUTDATED_WAIT_MS), { summary: 'look again' });
  if (proof.isAhead || pull.putOff.wasPushed)
    return awaitRules(pull, seen, 'It takes the branch for outdated. Merge or update it by hand', true);
  // To the forge it is a conflict, though git can merge it.
  pull.putOff.wasPushed = true;
  return proveAndPush(pull, seen, { kind: 'push', base, head, rebuild: true });
}

function awaitRules(
  pull: FollowedPullRequest,
  seen: Assessment,
  reason: string,
  isStuck?: boolean,
): Promise<void> {
  pull.show({ ...seen.status, reason: `The forge refuses to merge it: ${reason}`, isStuck });
  return pull.awaitChange(seen);
}

/** Where the forge could not pin the base, the merge may have made files that nobody has checked. */
export async function concludeMerge(
  pull: FollowedPullRequest,
  { unproven }: ActionOf<'conclude'>,
): Promise<void> {
  const warning = unproven && (await pull.child.step('check the merge').checkMerge({ commit: unproven }));
  if (warning) pull.child.run.warn(`The pull request for ${pull.input.name}: ${warning}`);
  pull.show(await pull.call('conclude', (forge) => forge.concludePullRequest(pull.ref, warning)));
}
