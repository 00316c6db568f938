import { patched } from '@temporalio/workflow';
import type { DeclaredTestChange } from '../../domain/agent-reply.ts';
import { type RejectionSummary, withoutLastFailure } from '../../domain/repair-policy.ts';
import { callUntilDone } from '../child/agent-calls.ts';
import { needsApproval, storyCall, type StoryContext, workOf } from './state.ts';

/** A planner that names other files each time must not keep a person from being asked. */
const MOST_EXCUSED = 200;

/**
 * Shows a finding about tests to a planner that has seen nothing of the work. If it lets anything more through, the
 * same work goes through the gates again.
 */
export async function excuseTests(
  story: StoryContext,
  { gate, evidence }: RejectionSummary,
): Promise<boolean> {
  // A person who approves plans has the last word on what they declare.
  if (!gate || needsApproval(story, 'plan') || !patched('excuse-tests')) return false;
  const call = { ...storyCall(story, 'plan', { finding: evidence }), work: undefined, plan: undefined };
  const { ending } = await callUntilDone(story.child, call, { agents: story.policy.cast, step: 'planning' });
  const named = ending.kind === 'ok' ? ending.changesTests.map((each) => ({ ...each, excuses: gate })) : [];
  const more = named.filter((each) => !story.excused.some((earlier) => covers(earlier, each)));
  if (more.length === 0 || story.excused.length >= MOST_EXCUSED) return false;
  story.excused = [...story.excused, ...more];
  story.repairs = withoutLastFailure(story.repairs, workOf(story).tree);
  story.turnedDown = undefined;
  story.needs = { of: 'nobody' };
  return true;
}

function covers(earlier: DeclaredTestChange, { file, excuses, removes }: DeclaredTestChange): boolean {
  return earlier.file === file && earlier.excuses === excuses && (earlier.removes === true || !removes);
}
