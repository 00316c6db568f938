// Pull requests, as the run and their workflows speak of them.
import { inline } from './text.ts';
import type { EvidenceFile } from './workflow-messages.ts';

export interface PullRequestStatus {
  /** `pending` until it has been opened. */
  state: 'pending' | 'open' | 'merged' | 'closed';
  url?: string;
  /** What it waits for, or how it was merged. */
  reason?: string;
  /** Set if only a person can get it further. */
  isStuck?: boolean;
}

export interface PullRequestView extends PullRequestStatus {
  stories: string[];
}

/** How a pull request stands, and what is to be done about it. Two are equal for as long as nothing has changed. */
export interface Assessment {
  /** Its branch on the forge. */
  id: string;
  status: PullRequestStatus;
  /** How many rounds of revisions it has had. */
  rounds: number;
  next: PullRequestAction;
}

export type PullRequestAction =
  /** The base has all that its stories have landed. */
  | { kind: 'end' }
  /** For a reviewer, or for another pull request. */
  | { kind: 'wait' }
  /** `commits` stands for the commits that it is to have. */
  | { kind: 'push'; base: string; head?: string; commits?: string; rebuild: boolean }
  | { kind: 'revise'; feedback: string[] }
  /** Revisions that are on record, and still to be made. */
  | { kind: 'resume'; revisions: string[] }
  | { kind: 'answer' }
  | { kind: 'await-ci'; head: string }
  /** `verdicts` stands for its reviews and CI results, which the repository's own rules may wait for. */
  | { kind: 'merge'; base: string; head: string; verdicts: string }
  /** `unproven` is the commit that Tidemill's merge has made, if its files are not those that were checked. */
  | { kind: 'conclude'; unproven?: string };

export type ActionOf<Kind extends PullRequestAction['kind']> = Extract<PullRequestAction, { kind: Kind }>;

/** Why a pull request cannot be pushed or merged as it is. */
export type Obstacle =
  /** The run's branch is on an older base. On this one, a story that conflicts is done again. */
  | { kind: 'old-base'; base: string; reason: string }
  /** It needs what another story has landed, or the base is red itself. */
  | { kind: 'waits'; reason: string }
  | { kind: 'conflict'; reason: string }
  | { kind: 'red'; reason: string; evidence: EvidenceFile };

export function describePullRequestState({ state, url, reason }: PullRequestStatus): string {
  const name = state === 'pending' ? 'not opened yet' : state;
  return [url, reason ? `${name}: ${reason}` : name].filter(Boolean).join(' ');
}

export function pullRequestHeadline(view: PullRequestView): string {
  return `Pull request for ${inline(view.stories, 3)}: ${describePullRequestState(view)}`;
}
