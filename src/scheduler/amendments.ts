// The queue of amendments. They are made one at a time, and no story starts meanwhile, since its text may be changing.
import type { Amended, Amendment } from '../domain/amendments.ts';
import type { Decision } from '../domain/run-view.ts';
import { oneLine } from '../domain/text.ts';
import { RUN_IS_ENDING } from '../domain/user-signals.ts';
import { notice, recordDecision } from './decisions.ts';
import type { QueuedAmendment, RunState } from './run-state.ts';
import { storyChildren } from './stories.ts';
import { takeRevisions, takeStories } from './take-stories.ts';
import { isInferringOrder } from './waves.ts';

const MOST_QUEUED = 50;

/** Gives the reason if it cannot be queued. */
export function queueAmendment(
  run: RunState,
  amendment: Amendment,
  sender: Pick<Decision, 'by' | 'request'>,
): string | undefined {
  if (run.amendments.length >= MOST_QUEUED) return 'too many requests are waiting';
  run.amendments.push({ ...sender, amendment });
  return undefined;
}

/** Only where the base is now counts, so a move that still waits is dropped. */
export function followBase(run: RunState, repository: string, commit: string): void {
  run.seenBases = { ...run.seenBases, [repository]: commit };
  run.amendments = run.amendments.filter(
    ({ amendment, isUnderWay }) =>
      isUnderWay === true || amendment.kind !== 'base' || amendment.repository !== repository,
  );
  run.amendments.push({ by: 'Tidemill', amendment: { kind: 'base', repository, commit } });
}

export function startAmendment(run: RunState): void {
  if (isBeingAmended(run)) return;
  // A revision is put on record even now, so that the next run makes it.
  for (const queued of run.windingDown === undefined ? [] : run.amendments)
    if (queued.amendment.kind !== 'revise') refuse(run, queued, RUN_IS_ENDING);

  const next = run.amendments.find((queued) => mayStart(run, queued));
  if (!next) return;
  run.amendments = [{ ...next, isUnderWay: true }, ...run.amendments.filter((other) => other !== next)];
  const split = [...run.stories.values()].filter(
    ({ occasion, state }) => occasion === 'parts-landed' && state !== 'landed',
  );
  const begun = [...storyChildren(run).map(({ story }) => story), ...split.map(({ id }) => id)];
  run.effects.push({ type: 'amend', number: ++run.counts.amendments, amendment: next.amendment, begun });
}

export function endAmendment(run: RunState, amended: Amended): void {
  const [queued] = run.amendments;
  if (!queued?.isUnderWay) return;
  if (amended.kind === 'refused') return refuse(run, queued, amended.reason);

  run.amendments.shift();
  const { amendment, by, request } = queued;
  if (amended.kind === 'revised') {
    takeRevisions(run, amended.story);
    const text = amendment.kind === 'revise' ? amendment.revision.text : undefined;
    return recordDecision(run, { by, request, verb: 'revise', story: amended.story.id, text });
  }
  run.rules = amended.rules;
  run.policy = amended.policy;
  run.tips = { ...run.tips, ...amended.tips };
  const taken = takeStories(run, amended);
  for (const text of amended.notices) notice(run, 'warning', text);
  if (amendment.kind !== 'base') return recordDecision(run, { by, request, verb: 'refresh', text: taken });
  notice(run, 'info', `Followed the base to ${amendment.commit.slice(0, 10)}. ${taken}`.trim());
}

export function isBeingAmended({ amendments }: RunState): boolean {
  return amendments[0]?.isUnderWay === true;
}

export function isFollowingBase(run: RunState): boolean {
  return isBeingAmended(run) && run.amendments[0]?.amendment.kind === 'base';
}

/** No merge starts while the branch is to be rebuilt on a new base, or it might never get its turn. */
export function holdsMerges(run: RunState): boolean {
  return run.amendments.some(({ amendment }) => amendment.kind === 'base') && !hasUnfinishedMove(run);
}

function mayStart(run: RunState, { amendment }: QueuedAmendment): boolean {
  // The inferred order replaces every story's row.
  if (isInferringOrder(run) && run.windingDown === undefined && !hasFailedOrder(run)) return false;
  if (amendment.kind !== 'base') return true;
  return (
    run.phase === 'running' && !hasUnfinishedMove(run) && !run.children.some(({ kind }) => kind === 'merge')
  );
}

function hasFailedOrder({ waves }: RunState): boolean {
  return waves.some(({ purpose, state }) => purpose === 'order' && state === 'failed');
}

function hasUnfinishedMove({ moves }: RunState): boolean {
  return Object.values(moves).some(Boolean);
}

function refuse(run: RunState, queued: QueuedAmendment, reason: string): void {
  run.amendments = run.amendments.filter((other) => other !== queued);
  const { amendment, request } = queued;
  if (amendment.kind !== 'base')
    return notice(run, 'ignored', oneLine(`Ignored ${amendment.kind}: ${reason}`, 900), request);
  if (run.windingDown !== undefined) return;
  const text = `The run stays on its last base, and does not take ${amendment.commit.slice(0, 10)}: ${reason}`;
  notice(run, 'warning', text);
  run.effects.push({ type: 'notify', event: 'pause', text });
}
