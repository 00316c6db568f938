// What issues wait for, and which epics they are in.
import type { Story } from '../../domain/story.ts';
import { inline } from '../../domain/text.ts';
import type { Issue, Tracker } from '../../forges/types.ts';
import { excluded } from '../status-words.ts';

export interface IssueWithStory {
  issue: Issue;
  story: Story;
}

/** Gives the id that a name such as `#3` stands for. `backlog` is as in `Backlog.path`. */
export function issueNamer(backlog: string, ids: string[]): (name: string) => string {
  const spellings = new Map(ids.map((id) => [id.toLowerCase(), id]));
  return (name) => {
    const [, repository, number] = /([\w.-]+\/[\w.-]+)(?:#|\/issues\/)(\d+)$/.exec(name) ?? [];
    const isElsewhere =
      repository !== undefined && backlog.toLowerCase() !== `forge:${repository.toLowerCase()}`;
    const id = isElsewhere ? `${repository}#${number ?? ''}` : (number ?? name.replace(/^#/, ''));
    return spellings.get(id.toLowerCase()) ?? id;
  };
}

/** Leaves each story depending only on stories, and sets it aside if it also waits for something else. */
export async function linkBlockers(
  entries: IssueWithStory[],
  tracker: Pick<Tracker, 'stateOf' | 'reference'>,
  idOf: (name: string) => string,
): Promise<void> {
  const ours = new Set(entries.map(({ issue }) => issue.id));
  const states = new Map<string, Awaited<ReturnType<Tracker['stateOf']>>>(
    entries.flatMap(({ issue }) => [...issue.blockers, ...issue.children].map((id) => [id, 'open'])),
  );
  const named = (ids: string[]): string =>
    inline(ids.map((id) => (/\d/.test(id) && !id.includes('#') ? tracker.reference(id) : id)));
  for (const { issue, story } of entries) {
    const awaited = new Set([...issue.blockers, ...issue.children, ...story.dependsOn.map(idOf)]);
    awaited.delete(issue.id);
    story.dependsOn = [...awaited].filter((id) => ours.has(id));
    const others = [...awaited].filter((id) => !ours.has(id));
    for (const id of others) if (!states.has(id)) states.set(id, await tracker.stateOf(id));
    if (story.status.state !== 'open') continue;
    const open = others.filter((id) => states.get(id) === 'open');
    const unknown = others.filter((id) => states.get(id) === undefined);
    if (open.length > 0)
      story.status = excluded(`it waits for ${named(open)}, still open and not in the backlog`);
    else if (unknown.length > 0)
      story.status = excluded(`it waits for ${named(unknown)}, which the tracker does not have`);
  }
}

/** A parent and its sub-issues make one wave, which has the parent's epic or else its name. */
export function linkEpics(entries: IssueWithStory[], tracker: Pick<Tracker, 'reference'>): void {
  const stated = new Map(entries.map(({ story }) => [story.id, story.epic]));
  const parents = new Map(entries.flatMap(({ issue }) => issue.children.map((child) => [child, issue.id])));
  for (const { issue, story } of entries) {
    const head = issue.parent ?? parents.get(issue.id) ?? (issue.children.length > 0 ? issue.id : undefined);
    if (head !== undefined)
      story.epic ??= stated.get(head) ?? (head.includes('#') ? head : tracker.reference(head));
  }
}
