// The workflows that the run has started, as it keeps track of them.
import type { Usage } from '../domain/usage.ts';
import type { ChildInput, RequestReply } from '../domain/workflow-messages.ts';
import type { RunState } from './run-state.ts';

export type ChildRow = {
  owner: string;
  usage: Usage;
  /** Set once a stop has refused something that it waited for. */
  haltedByStop?: boolean;
  lastMessage?: ReceivedMessage;
} & (
  | {
      kind: 'story';
      story: string;
      /** The slot that it was started for is kept until it first reports. */
      starting: boolean;
      /** The paths that it holds, from its first writing call until it lands or asks a person. */
      claim?: string[];
      /** Files in which it conflicts with what has landed. It waits while another story resolves one of them. */
      conflict?: { files: string[]; waits: boolean };
      /** When its latest checks began and ended, and when it then asked to land. */
      checkTimes?: { began: number; ended?: number; submitted?: number };
      /** Set once the run has cancelled it: what is to become of the story. */
      fate?: NextState;
    }
  | { kind: 'wave'; wave: string; story?: undefined }
  | { kind: 'merge'; repository: string; batch: string[]; story?: undefined }
  | { kind: 'pull-request'; number: number; hasTurn?: boolean; isCancelled?: boolean; story?: undefined }
);

/** What the run keeps of a child's message, so that it can give the same reply if that comes again. */
export interface ReceivedMessage {
  number: number;
  /** The id of the request in it. */
  request?: number;
  reply?: RequestReply;
  /** Whether it is an update that has not returned yet, and so can carry the reply. */
  isOpen?: boolean;
}

export type NextState = { state: 'waiting' | 'skipped' | 'parked' | 'excluded'; reason?: string };
export type StoryChild = Extract<ChildRow, { kind: 'story' }>;
export type WaveChild = Extract<ChildRow, { kind: 'wave' }>;
export type MergeChild = Extract<ChildRow, { kind: 'merge' }>;
export type PullRequestChild = Extract<ChildRow, { kind: 'pull-request' }>;

export function childNamed(run: RunState, owner: string): ChildRow | undefined {
  return run.children.find((child) => child.owner === owner);
}

/** Whether a story, a wave or a merge is under way. */
export function hasLocalWork({ children }: RunState): boolean {
  return children.some(({ kind }) => kind !== 'pull-request');
}

export function childInput({ runId, epoch, rules, searchable }: RunState, owner: string): ChildInput {
  return { runId, epoch, rules, owner, searchable, hasLocalActivities: true };
}
