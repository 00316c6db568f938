// What the scheduler wants done outside, for the run workflow to carry out.
import type { Amendment } from '../domain/amendments.ts';
import type { AnswerOptions } from '../domain/answer-options.ts';
import type {
  Instruction,
  MergeInput,
  PullRequestInput,
  StoryInput,
  WaveInput,
} from '../domain/workflow-messages.ts';

export type Effect =
  | { type: 'start'; workflow: 'story'; input: StoryInput }
  | { type: 'start'; workflow: 'wave'; input: WaveInput }
  | { type: 'start'; workflow: 'merge'; input: MergeInput }
  | { type: 'start'; workflow: 'pullRequest'; input: PullRequestInput }
  | { type: 'instruct'; owner: string; instruction: Instruction }
  | { type: 'cancel'; owner: string }
  | ({ type: 'notify'; event: 'ask' | 'pause'; text: string; ask?: string; story?: string } & AnswerOptions)
  | { type: 'confirm-action'; id: string }
  /** `begun` are the stories whose text must stay as it is. */
  | { type: 'amend'; number: number; amendment: Amendment; begun: string[] }
  | { type: 'keep-guidance'; story: string; text: string }
  | { type: 'cancel-amendment' }
  | { type: 'drop-revision'; story: string; id: string };
