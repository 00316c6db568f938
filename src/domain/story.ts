export type Risk = 'low' | 'normal' | 'high';
export type ApprovalGate = 'plan' | 'merge' | 'wave';
export type BacklogOrder = 'file' | 'any' | 'infer';

/** The name of the repository that holds the backlog, among a run's repositories. */
export const HOME_REPOSITORY = '.';

/** The format of a backlog that is a tracker's issues. */
export const TRACKER_FORMAT = 'issues';

export interface Criterion {
  text: string;
  /** A shell command that decides the criterion. */
  check?: string;
}

export type StoryStatus =
  { state: 'open' } | { state: 'done' } | { state: 'excluded'; reason: string; runsIfNamed: boolean };

/** One piece of work, whatever format it was written in. */
export interface Story {
  id: string;
  title: string;
  body: string;
  /** Never empty: a story that states none has its title. */
  criteria: Criterion[];
  dependsOn: string[];
  /** Lower goes first. */
  priority: number;
  risk: Risk;
  /** Globs or folders that the story may change; empty means anything. */
  paths: string[];
  /** Protected files and existing tests that it may change. */
  allow: string[];
  /** Commands that must fail without the change and pass with it. */
  reproduce: string[];
  /** Approvals that this story needs on top of the settings'. */
  approve: ApprovalGate[];
  epic?: string;
  /** Keys of `Backlog.documents` to hand to the agent. */
  context: string[];
  /** Scenarios for the wave's review to go through. */
  checklist: string[];
  /** A plan that the backlog already has. */
  plan?: string;
  /** What a person must answer before work starts. */
  questions: string[];
  /** `HOME_REPOSITORY`, or the path of another repository as the backlog gives it. */
  repository: string;
  /** Ledger entries that close when it lands. */
  closes: string[];
  /** Ledger entries that must close before it starts. */
  heldBy: string[];
  /** Of its text without its status; unchanged by ticks, line ends and other stories. */
  hash: string;
  lines: [first: number, last: number];
  status: StoryStatus;
}

export interface Backlog {
  /** Relative to the repository's root, with forward slashes; absolute for a file outside it. A tracker has a name such as `linear:ENG`. */
  path: string;
  format: string;
  /** The order in force. `dependsOn` already reflects `file`. */
  order: BacklogOrder;
  stories: Story[];
  /** What it says above its stories, for every prompt. It is no part of their hashes. */
  preamble?: string;
  /** Proposals, designs and specs by relative path. */
  documents: Record<string, string>;
  /** The files that hold statuses. Only Tidemill's ticks change them. */
  statusFiles: string[];
  /** A tracker's are at line 0. */
  warnings: { line: number; message: string }[];
}

/** Such a backlog has no file, no lines and no ticks. */
export function isTracked({ format }: Pick<Backlog, 'format'>): boolean {
  return format === TRACKER_FORMAT;
}

export function placedWarnings({ path, warnings }: Pick<Backlog, 'path' | 'warnings'>): string[] {
  return warnings.map(({ line, message }) => `${path}${line > 0 ? `:${line}` : ''}: ${message}`);
}

/** A story with the backlog that it came from: together they make a commit's three trailers. */
export interface FiledStory extends Story {
  backlog: string;
  /** Set while the story has landed, and the work in hand is a change to it. */
  revision?: Revision;
  /** With `revision`: the story as it landed. */
  unrevised?: FiledStory;
  /** For a fix story: the keys of the landed stories that it is about. */
  about?: string[];
}

/** A person's request to change a story that has landed. */
export interface Revision {
  id: string;
  text: string;
}

export function newStory(fields: Pick<Story, 'id' | 'title' | 'hash'> & Partial<Story>): Story {
  return {
    body: '',
    dependsOn: [],
    priority: 3,
    risk: 'normal',
    paths: [],
    allow: [],
    reproduce: [],
    approve: [],
    context: [],
    checklist: [],
    questions: [],
    repository: HOME_REPOSITORY,
    closes: [],
    heldBy: [],
    lines: [0, 0],
    status: { state: 'open' },
    ...fields,
    criteria: fields.criteria?.length ? fields.criteria : [{ text: fields.title }],
  };
}

/** Whether two texts under one id are different work, and not one story that was edited. */
export function isOtherWork(one: Story, other: Story): boolean {
  const criteriaOf = ({ criteria }: Story): string =>
    JSON.stringify(criteria.map(({ text, check }) => [text, check]));
  return one.title !== other.title && criteriaOf(one) !== criteriaOf(other);
}

/** Gives the files that change when a story is marked done, or open again, in what `read` sees. */
export type Tick<Of = Story> = (
  story: Of,
  done: boolean,
  read: (path: string) => Promise<Buffer | undefined>,
) => Promise<Map<string, Buffer>>;

export interface TickableBacklog extends Backlog {
  tick: Tick;
  /** Whether commits carry its ticks. Those of a backlog that is ignored or filtered do not. */
  inCommits: boolean;
}
