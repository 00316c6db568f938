import { type Backlog, type BacklogOrder, TRACKER_FORMAT } from '../../domain/story.ts';
import type { Issue, Tracker } from '../../forges/types.ts';
import { followFileOrder, setAsideBrokenDependencies } from '../dependencies.ts';
import { addBlocked } from '../hints/blocks.ts';
import { refuseOver } from '../limits.ts';
import { Notes } from '../reader-types.ts';
import { issueNamer, linkBlockers, linkEpics } from './issue-links.ts';
import { pinIssueText, readIssueRecord } from './issue-records.ts';
import { type IssueReading, readOwnIssue, readStrangersIssue, unreadIssue } from './read-issue.ts';
import { trustIn } from './trust.ts';

export interface TrackedBacklog {
  tracker: Tracker;
  /** As in `Backlog.path`. */
  path: string;
  home: string;
  order?: BacklogOrder | undefined;
}

const NEEDS_LABEL =
  'it needs a new label, since its author cannot write and may have changed it after the last: read it, and label it again';
const OUTDATED =
  'It was edited after it was labelled, so the earlier text holds. To take the new one, label it again.';

/** No issue can refuse the others: one that cannot run is excluded, with the reason. */
export async function loadIssues(source: TrackedBacklog): Promise<Backlog> {
  const { tracker, path, order = 'any' } = source;
  // An issue that is filed between two pages moves another onto both.
  const issues = [...new Map((await tracker.issues()).map((issue) => [issue.id, issue])).values()];
  refuseOver('open stories', issues.length);
  const writers = await writersAmong(issues, tracker);
  const notes = new Notes();
  const entries: (IssueReading & { issue: Issue })[] = [];
  for (const issue of issues) {
    const warn = (message: string): void => notes.warn(0, `${tracker.reference(issue.id)}: ${message}`);
    const reading = await readTrusted(source, issue, writers);
    if (typeof reading === 'string') warn(`It is not in the backlog, because ${reading}.`);
    else {
      reading.warnings.forEach(warn);
      entries.push({ ...reading, issue });
    }
  }

  const stories = entries.map(({ story }) => story);
  const ids = stories.map(({ id }) => id);
  const idOf = issueNamer(path, ids);
  // What it blocks need not be in the backlog, so that is no cause for a warning.
  addBlocked(
    entries.map(({ story, prose }) => ({ story, lines: prose })),
    (name) => ids.find((id) => id === idOf(name)),
    new Notes(),
  );
  await linkBlockers(entries, tracker, idOf);
  linkEpics(entries, tracker);
  setAsideBrokenDependencies(stories, notes);
  if (order === 'file')
    followFileOrder(
      stories.map((story) => ({ story, ordering: story.dependsOn.length > 0 ? 'stated' : undefined })),
      notes,
    );
  return { ...noIssues(source), stories, warnings: notes.warnings };
}

export function noIssues({ path, order = 'any' }: TrackedBacklog): Backlog {
  return { path, format: TRACKER_FORMAT, order, stories: [], documents: {}, statusFiles: [], warnings: [] };
}

async function writersAmong(issues: Issue[], tracker: Tracker): Promise<Set<string>> {
  const writers = new Set<string>();
  for (const login of new Set(issues.flatMap(({ author, labelled }) => [author, labelled?.by ?? author])))
    if (await tracker.canWrite(login)) writers.add(login);
  return writers;
}

/** The issue's story, or a clause that says why it has none. */
async function readTrusted(
  { tracker, path, home }: TrackedBacklog,
  issue: Issue,
  writers: Set<string>,
): Promise<IssueReading | string> {
  const { id } = issue;
  const key = { backlog: path, id };
  const record = await readIssueRecord(home, key);
  const trust = trustIn(issue, writers, record);
  if (trust.kind === 'not-ours') return trust.why;
  if (trust.kind === 'needs-label') {
    // Its title is no more trusted than its body.
    const reading = unreadIssue({ id, title: `Issue ${tracker.reference(id)}` }, NEEDS_LABEL);
    reading.story.hash = record?.landed ?? reading.story.hash;
    return reading;
  }

  const { title, body, labelledAt } = trust.text;
  const reading = (trust.isByWriter ? readOwnIssue : readStrangersIssue)({ id, title, body });
  const { story } = reading;
  story.hash = await pinIssueText(home, key, { title, body, labelledAt, textHash: story.hash });
  if (!reading.hasOwnPriority) story.priority = issue.priority ?? story.priority;
  if (trust.isOutdated) reading.warnings.push(OUTDATED);
  return reading;
}
