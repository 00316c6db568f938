// Changes to a live run that need a look at the repository. The run queues them, and an activity makes each in turn.
import type { Revision } from './story.ts';
import type { StoryOutline, WaveOutline } from './workflow-messages.ts';
import type { Policy } from './workflow-policy.ts';

/** What a live run can be told to do from now on: plan its stories at once, do the whole backlog, or stay and watch. */
export const RUN_MODES = ['plan', 'run', 'watch'] as const;
export type RunMode = (typeof RUN_MODES)[number];

export const GONE = { state: 'excluded', reason: 'No longer in the backlog' } as const;

export type Amendment =
  | {
      kind: 'refresh';
      /** The id of a pinned backlog. Without it, the user's checkout is read. */
      backlog?: string;
      /** Only these stories are read again, and the run takes them whatever it was started for. */
      stories?: string[];
      /** Whether the parked stories that those need start again, as they would in a new run. */
      unpark?: boolean;
      mode?: RunMode;
    }
  | { kind: 'revise'; story: string; revision: Revision }
  | { kind: 'base'; repository: string; commit: string };

export type Amended =
  | { kind: 'refused'; reason: string }
  | { kind: 'revised'; story: StoryOutline }
  | {
      kind: 'repinned';
      rules: string;
      policy: Policy;
      /** The tips that have moved. */
      tips: Record<string, string>;
      /** Only the stories of which there is something new to say. */
      waves: WaveOutline[];
      /** The stories that the run takes even if it had left them out. */
      selected: string[];
      /** Those that start again even if they were parked or skipped. */
      retried: string[];
      /** Those that do if they were parked. */
      unparked: string[];
      /** Those that had begun, and whose issues have been closed or have lost their label. */
      withdrawn: string[];
      notices: string[];
    };
