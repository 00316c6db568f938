import type { StoryWork } from '../../activities/story/prove-story.ts';
import type { StoryInfo } from '../../activities/story/open-story.ts';
import type { Call, Plan, WorkSnapshot } from '../../domain/agent-call.ts';
import type { DeclaredTestChange } from '../../domain/agent-reply.ts';
import type { Work } from '../../domain/code-change.ts';
import type { Gate, TestGate } from '../../domain/evidence.ts';
import { NO_REPAIRS, type RejectionSummary, type RepairHistory } from '../../domain/repair-policy.ts';
import type { EvidenceFile, StoryInput } from '../../domain/workflow-messages.ts';
import type { RepositoryPolicy } from '../../domain/workflow-policy.ts';
import type { Child } from '../child/child.ts';

/** What a story has gathered so far. Where it stands is its position in the code. */
export interface StoryContext {
  readonly child: Child;
  readonly input: StoryInput;
  readonly policy: RepositoryPolicy;
  readonly info: StoryInfo;
  plan?: Plan;
  work?: WorkSnapshot;
  /** What the work needs from an agent before it can be checked. */
  needs: { of: 'nobody' } | { of: 'implement'; free: boolean } | { of: 'resolve'; conflicts: EvidenceFile };
  /** The step whose session the implementer goes on with. */
  session?: number;
  attempts: number;
  repairs: RepairHistory;
  failure?: EvidenceFile[];
  diagnosis?: EvidenceFile;
  /** For a revision: the person's words, and what has landed. */
  revision?: EvidenceFile[];
  /** What the gates and checks found in the present work. */
  proof?: EvidenceFile;
  /** The last tree that was turned down, which need not be checked or judged again until a person says more. */
  turnedDown?: { tree: string; setback: RejectionSummary; said?: string };
  /** Gates that a person has waived, for one tree. */
  waiver?: { tree: string; gates: (Gate | TestGate)[] };
  /** What fresh planners have let it do to tests, besides what its plan declares. */
  excused: DeclaredTestChange[];
  /** The probes that have come back to the implementer, whose inputs are therefore no secret any more. */
  seenProbes: EvidenceFile[];
  beforeConflict?: Work;
  /** What its agents say that only a person can do. */
  actions: string[];
}

/** Takes the story up, from its saved work if it has any. */
export async function loadStory(child: Child, input: StoryInput): Promise<StoryContext> {
  const { story: id, tip, occasion, revision, policy } = input;
  const info = await child.step('open').openStory({ id, tip, occasion, revision });
  // `handback` starts the story again, so this ends only by a person's no.
  if (info.takenOver) await child.askOrHalt({ kind: 'takeover', text: info.takenOver, choices: {} });
  const { conflicts, ready, said = [], actions = [], ...saved } = info.start;
  const needs: StoryContext['needs'] = conflicts
    ? { of: 'resolve', conflicts }
    : ready
      ? { of: 'nobody' }
      : { of: 'implement', free: false };
  const { work } = saved;
  // What is left of a story whose parts have landed may be its tick alone.
  const waiver =
    occasion === 'parts-landed' && work ? { tree: work.tree, gates: ['no-change' as const] } : undefined;
  child.said = said;
  const tried = { attempts: 0, repairs: NO_REPAIRS, excused: [], seenProbes: [] };
  return { ...saved, ...tried, child, input, policy, info, needs, waiver, actions };
}

/** A read-only call about the story as it stands. */
export function storyCall(story: StoryContext, role: string, exhibits: Call['exhibits'] = {}): Call {
  const { story: id, repository, dependencies } = story.input;
  const { attempts, work, plan } = story;
  const subject = { kind: 'story', id, dependencies } as const;
  const all = { revision: story.revision, ...exhibits };
  return {
    role,
    writes: false,
    subject,
    repository,
    attempt: Math.max(attempts, 1),
    work,
    plan,
    exhibits: all,
  };
}

export function workOf({ work, input }: StoryContext): WorkSnapshot {
  if (!work) throw new Error(`${input.story} has no work yet`);
  return work;
}

export function subjectOf(story: StoryContext): StoryWork {
  return { id: story.input.story, attempt: Math.max(story.attempts, 1), work: workOf(story) };
}

export function needsApproval({ policy, info }: StoryContext, gate: 'plan' | 'merge'): boolean {
  return policy.approve.includes(gate) || info.approve.includes(gate);
}

/** Lets another story use its worktree while it waits for a person or for the merge. */
export async function giveUpWorktree({ child, input }: StoryContext): Promise<void> {
  await child.step('release its worktree').releaseWorktree(input.repository);
}
