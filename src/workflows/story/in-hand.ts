import type { Brief } from '../../activities/story/saved-work.ts';
import type { Call, Draft, Plan } from '../../domain/call.ts';
import type { Work } from '../../domain/change.ts';
import type { Gate } from '../../domain/evidence.ts';
import type { RepositoryPolicy } from '../../domain/policy.ts';
import type { Exhibit, StoryInput } from '../../domain/protocol.ts';
import { BOTTOM, type Ladder, type Setback } from '../../domain/repair.ts';
import type { Child } from '../child/child.ts';

/** What a story has gathered so far. Where it stands is its position in the code. */
export interface Story {
  readonly child: Child;
  readonly input: StoryInput;
  readonly policy: RepositoryPolicy;
  readonly brief: Brief;
  plan?: Plan;
  work?: Draft;
  /** What the work needs from an agent before it can be checked. */
  needs: { of: 'nobody' } | { of: 'implement'; free: boolean } | { of: 'resolve'; conflicts: Exhibit };
  /** The step whose session the implementer goes on with. */
  session?: number;
  attempts: number;
  ladder: Ladder;
  failure?: Exhibit[];
  diagnosis?: Exhibit;
  /** What the gates and checks found in the present work. */
  proof?: Exhibit;
  /** The last tree that was turned down, which need not be checked or judged again until a person says more. */
  turnedDown?: { tree: string; setback: Setback; said?: string };
  /** Gates that a person has waived, for one tree. */
  waiver?: { tree: string; gates: Gate[] };
  beforeConflict?: Work;
  /** What its agents say that only a person can do. */
  actions: string[];
}

/** Takes the story up, from its saved work if it has any. */
export async function open(child: Child, input: StoryInput): Promise<Story> {
  const { story: id, tip, occasion, policy } = input;
  const brief = await child.step('open', (activities, step) =>
    activities.openStory(step, { id, tip, occasion }),
  );
  const { plan, work, conflicts, failure, beforeConflict, ready } = brief.start;
  const needs: Story['needs'] = conflicts
    ? { of: 'resolve', conflicts }
    : ready
      ? { of: 'nobody' }
      : { of: 'implement', free: false };
  // What is left of a story whose parts have landed may be its tick alone.
  const waiver =
    occasion === 'parts-landed' && work ? { tree: work.tree, gates: ['no-change' as const] } : undefined;
  child.remember(brief.start.said ?? []);
  const actions = brief.start.actions ?? [];
  return {
    child,
    input,
    policy,
    brief,
    plan,
    work,
    needs,
    attempts: 0,
    ladder: BOTTOM,
    failure,
    waiver,
    beforeConflict,
    actions,
  };
}

/** A read-only call about the story as it stands. */
export function callOn(story: Story, role: string, exhibits: Call['exhibits'] = {}): Call {
  const { story: id, repository, dependencies } = story.input;
  const { attempts, work, plan } = story;
  return {
    role,
    writes: false,
    subject: { kind: 'story', id, dependencies },
    repository,
    attempt: Math.max(attempts, 1),
    work,
    plan,
    exhibits,
  };
}

export function workOf({ work, input }: Story): Draft {
  if (!work) throw new Error(`${input.story} has no work yet`);
  return work;
}

export function needsApproval({ policy, brief }: Story, gate: 'plan' | 'merge'): boolean {
  return policy.approve.includes(gate) || brief.approve.includes(gate);
}

/** Lets another story use its worktree while it waits for a person or for the merge. */
export async function releaseWorktree({ child, input }: Story): Promise<void> {
  await child.step('release its worktree', (activities, step) =>
    activities.releaseWorktree(step, input.repository),
  );
}
