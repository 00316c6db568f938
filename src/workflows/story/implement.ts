import type { Call } from '../../domain/call.ts';
import { type Actor, actorFor } from '../../domain/policy.ts';
import type { Setback } from '../../domain/repair.ts';
import { converse } from '../child/converse.ts';
import { goesOnWithout, withFallback } from '../child/panel.ts';
import { callOn, type Story, workOf } from './in-hand.ts';
import { settlePlan } from './plan.ts';

/** Has agents write whatever the work still needs: the story, a repair, or the resolution of a conflict. */
export async function implement(story: Story): Promise<Setback | undefined> {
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
  story: Story,
  role: string,
  exhibits: Call['exhibits'],
  isAttempt: boolean,
): Promise<Setback | undefined> {
  const { child, policy, brief, beforeConflict } = story;
  const resume = role === 'implement' ? story.session : undefined;
  const call = { ...callOn(story, role, exhibits), writes: true, resume, beforeConflict };
  const actors = withFallback(policy.cast, writerFor(story, role));
  const claim = brief.paths.length > 0 ? brief.paths : (story.plan?.paths ?? []);
  const conclusion = await converse(child, call, { actors, claim, isAttempt, step: 'implementing' });

  story.work = conclusion.work ?? story.work;
  if (role === 'implement' && conclusion.resumable) story.session = conclusion.step;
  const { ending } = conclusion;
  switch (ending.kind) {
    case 'ok':
      story.actions = [...new Set([...story.actions, ...ending.actions])];
      return undefined;
    case 'rejected':
      return { kind: 'agent', summary: `The agent gave up: ${ending.summary}`, evidence: [ending.text] };
    case 'setback':
      return ending.setback;
    case 'no-verdict':
      return (await goesOnWithout(child, call, conclusion)) ? undefined : write(story, role, exhibits, false);
    case 'stale-plan':
      await settlePlan(story);
      // Once is enough: on a busy branch, the plan could be overtaken for ever.
      story.plan &&= { ...story.plan, approvedOn: undefined };
      return write(story, role, exhibits, false);
  }
}

function writerFor({ policy: { cast }, brief, ladder }: Story, role: string): Actor {
  const isHard = role === 'implement' && (brief.risk === 'high' || ladder.startedAfresh);
  return (isHard ? cast.stronger : undefined) ?? actorFor(cast, role);
}
