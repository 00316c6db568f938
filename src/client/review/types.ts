// What the review page shows. It is plain data, which travels as JSON and is not public.
import type { CheckResult, Rejection } from '../../domain/evidence.ts';
import type { PullRequestView } from '../../domain/pull-requests.ts';
import type { Ask, StoryState, StoryStep } from '../../domain/run-view.ts';
import type { SourceLine } from '../../domain/test-results.ts';
import type { Block } from '../report/blocks.ts';
import type { ShownPhase } from '../runs/read-status.ts';
import type { Stats } from '../stats.ts';

export interface Overview {
  repository: string;
  branch: string;
  /** Absent before the first run. */
  run?: RunHeadline;
  asks: ShownAsk[];
  /** The run's stories, and then those of earlier runs that still need the person. */
  stories: ListedStory[];
  /** The ids of the stories that are not yet accepted, riskiest first. */
  toReview: string[];
  unacceptedReverts: string[];
}

export interface RunHeadline {
  state: ShownPhase;
  /** The state in the words of `status`, such as "waiting for you". */
  standing: string;
  isLive: boolean;
  /** What a live run lacks to go on. */
  missing?: 'server' | 'worker';
  progress: string;
  startedAt: number;
  endedAt?: number;
  /** What holds it up or cut it short. */
  conditions: string[];
  /** For a refused run: the output of what failed. */
  refusal?: string;
  meters: BudgetMeter[];
  webUi?: string;
}

export interface BudgetMeter {
  name: string;
  used: string;
  ceiling?: string;
  /** How much of the ceiling is used, from 0 to 1, where that is known. */
  share?: number;
}

export interface ShownAsk extends Pick<
  Ask,
  'id' | 'kind' | 'story' | 'text' | 'choices' | 'options' | 'recommended' | 'expiresAt'
> {
  /** The plan, diff or output that it is about. */
  evidence?: string;
}

export type StoryVerb = 'accept' | 'revise' | 'revert' | 'guide' | 'retry' | 'skip';

export interface ListedStory {
  id: string;
  title: string;
  state: StoryState;
  /** Whether the run that is shown has it. */
  isInRun: boolean;
  isRevising: boolean;
  /** Why it stands where it does, or what it did last. */
  remark?: string;
  dependsOn: string[];
  cost: string;
  concerns: Concern[];
  /** How many have landed. */
  revisions: number;
  /** The words of its last revision, if that was not made. */
  unmadeRequest?: string;
  pullRequest?: PullRequestView;
  verbs: StoryVerb[];
}

/** A reason to look closely at a story that has landed. */
export interface Concern {
  label: string;
  level: 'high' | 'medium' | 'low';
  details: string[];
}

export interface StoryReview {
  id: string;
  body: string;
  plan?: { summary: string; paths: string[] };
  /** The work on the story itself, and then each revision. */
  works: [WorkReview, ...WorkReview[]];
  webUi?: string;
}

export interface WorkReview {
  name: string;
  /** For a revision: what the person asked for. */
  request?: string;
  commit?: string;
  /** The implementer's account. */
  summary?: string;
  criteria: CriterionReview[];
  /** What the tests showed, and what was not measured. */
  testRemarks: string[];
  checks: CheckReview[];
  attempts: AttemptReview[];
  cost: string;
  promptSize: string;
  /** Absent if its commits are gone. */
  files?: DiffFile[];
  untested: SourceLine[];
}

export interface CriterionReview {
  text: string;
  met: boolean | null;
  shown: 'ran' | 'read';
  evidence: string;
  /** Its own check and QA's probes. */
  runs: (CheckReview & { onBase?: CheckResult['verdict'] })[];
}

export interface CheckReview extends Pick<CheckResult, 'command' | 'purpose' | 'verdict' | 'output'> {
  time: string;
  artefacts: Artefact[];
}

export interface Artefact {
  name: string;
  /** For `readArtefact`. */
  id: string;
  isImage: boolean;
}

export interface AttemptReview {
  summary?: string;
  steps: { name: string; time: string; cost: string; outcome: string }[];
  rejection?: Rejection;
}

export interface DiffFile {
  path: string;
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  oldPath?: string;
  added: number;
  removed: number;
  /** Its hunks as git prints them. */
  hunks: string;
  /** What the hunks do not show, such as a change of mode. */
  note?: string;
}

export interface Timeline {
  length: number;
  lanes: { name: string; story?: string; bars: TimelineBar[] }[];
}

/** Its times count from the run's start. */
export interface TimelineBar {
  from: number;
  to: number;
  kind: StoryStep | 'failed';
  label: string;
}

export interface StatsReview {
  figures: Stats;
  tables: Block[];
}

/** All that the page shows, for a file that has no server to ask. */
export interface ReviewSnapshot {
  takenAt: number;
  overview: Overview;
  timeline: Timeline;
  report: Block[];
  stats: StatsReview;
  stories: { review: StoryReview; log: string[] }[];
  /** As `data:` addresses, by the artefact's id. */
  images: Record<string, string>;
}
