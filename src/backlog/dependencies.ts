// Turns the stories that a reader gives into a graph that can run.
import type { Fault } from '../domain/refusal.ts';
import { cycles, describeCycle, graphFaults, inDependencyOrder } from '../domain/story-graph.ts';
import type { Story } from '../domain/story.ts';
import type { BacklogEntry, Notes } from './reader-types.ts';
import { excluded } from './status-words.ts';
import { occurrences } from './story-ids.ts';

/** What a finished or excluded story depends on stops nothing. */
export function dependencyFaults(stories: Story[]): Fault[] {
  return graphFaults(
    stories.map((story) => (story.status.state === 'open' ? story : { ...story, dependsOn: [] })),
  );
}

export function renameRepeats(stories: Story[], notes: Notes): void {
  const unique = occurrences();
  for (const story of stories) {
    const id = unique(story.id);
    if (id !== story.id)
      notes.warn(story.lines[0], `The id ${story.id} is repeated, so this story is ${id}.`);
    story.id = id;
  }
}

export function setAsideBrokenDependencies(stories: Story[], notes: Notes): void {
  const setAside = (story: Story, reason: string, runsIfNamed: boolean): void => {
    notes.warn(story.lines[0], `${story.id} does not run: ${reason}.`);
    if (canRun(story)) story.status = excluded(reason, runsIfNamed);
  };
  const ids = new Set(stories.map(({ id }) => id));
  for (const story of stories) {
    const unknown = story.dependsOn.filter((id) => !ids.has(id));
    story.dependsOn = [...new Set(story.dependsOn)].filter((id) => ids.has(id));
    if (unknown.length > 0 && canRun(story))
      setAside(story, `it depends on ${unknown.join(', ')}, which the backlog does not have`, true);
  }
  for (const cycle of cycles(stories.filter(canRun))) {
    const reason = `its dependencies are circular (${describeCycle(cycle)})`;
    for (const story of cycle) setAside(story, reason, false);
  }
}

/** Makes each story wait for the open ones before it, with as few dependencies as that takes. */
export function followFileOrder(entries: BacklogEntry[], notes: Notes): void {
  const nodes = entries
    .filter(({ story }) => canRun(story))
    .sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0))
    .map((entry) => ({ ...entry, id: entry.story.id, dependsOn: entry.story.dependsOn }));
  /** The open stories so far that nothing waits for yet. */
  const unawaited = new Set<string>();
  let beforeParallel: string[] | undefined;
  for (const { story, ordering } of inDependencyOrder(nodes)) {
    beforeParallel = ordering === 'parallel' ? (beforeParallel ?? [...unawaited]) : undefined;
    if (ordering !== 'stated') {
      story.dependsOn = [...new Set([...story.dependsOn, ...(beforeParallel ?? unawaited)])];
      notes.count('dependencies', story.dependsOn.length);
    }
    if (story.status.state !== 'open') continue;
    for (const id of story.dependsOn) unawaited.delete(id);
    unawaited.add(story.id);
  }
}

function canRun({ status }: Story): boolean {
  return status.state === 'open' || (status.state === 'excluded' && status.runsIfNamed);
}
