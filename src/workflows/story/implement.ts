import type { Call } from '../../domain/agent-call.ts';
import type { RejectionSummary } from '../../domain/repair-policy.ts';
import { callUntilDone } from '../child/agent-calls.ts';
import { goesOnWithout } from '../child/judges.ts';
import { settlePlan } from './plan.ts';
import { storyCall, type StoryContext, workOf } from './state.ts';

/** Has agents write whatever the work still needs: the story, a repair, or the resolution of a conflict. */
export async function implement(story: StoryContext): Promise<RejectionSummary | undefined> {
  const { needs, failure, diagnosis, policy } = story;
  if (needs.of === 'nobody') return undefined;
  if (needs.of === 'resolve') return write(story, 'resolve', { material: [needs.conflicts] }, false);

  if (!needs.free) story.attempts++;
  const exhibits = { failure, diagnosis: diagnosis === undefined ? undefined : [diagnosis] };
  let setback = await write(story, 'implement', exhibits, !needs.free);
  for (const { name, kind } of policy.stages) {
    // A stage must not make up a change that the implementer did not make.
    if (kind === 'write' && !workOf(story).empty) setback ??= await write(story, name, {}, false);
  }
  return setback;
}

async function write(
  story: StoryContext,
  role: string,
  exhibits: Call['exhibits'],
  isAttempt: boolean,
): Promise<RejectionSummary | undefined> {
  const { child, policy, info, beforeConflict } = story;
  const resume = role === 'implement' ? story.session : undefined;
  const call = { ...storyCall(story, role, exhibits), writes: true, resume, beforeConflict };
  const claim = claimOf(story);
  const isHard = role === 'implement' && (info.risk === 'high' || story.repairs.startedAfresh);
  const writer = { agents: policy.cast, agent: isHard ? policy.cast.stronger : undefined };
  const result = await callUntilDone(child, call, { ...writer, claim, isAttempt, step: 'implementing' });

  story.work = result.work ?? story.work;
  if (role === 'implement' && result.resumable) story.session = result.step;
  const { ending } = result;
  switch (ending.kind) {
    case 'ok':
      story.actions = [...new Set([...story.actions, ...ending.actions])];
      return undefined;
    case 'rejected':
      return { kind: 'agent', summary: `The agent gave up: ${ending.summary}`, evidence: [ending.text] };
    case 'setback':
      return ending.setback;
    case 'no-verdict':
      return (await goesOnWithout(child, call, result)) ? undefined : write(story, role, exhibits, false);
    case 'stale-plan':
      await settlePlan(story);
      // Once is enough: on a busy branch, the plan could be overtaken for ever.
      story.plan &&= { ...story.plan, approvedOn: undefined };
      return write(story, role, exhibits, false);
  }
}

/** The paths that no other story may hold while this one writes. */
function claimOf({ info, plan, policy }: StoryContext): string[] {
  if (info.paths.length > 0 || policy.overlap === 'allow') return info.paths;
  return plan?.paths ?? [];
}
