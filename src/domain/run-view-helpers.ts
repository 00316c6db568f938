import type { RunView, StoryState, StoryView } from './run-view.ts';
import { NO_USAGE } from './usage.ts';

const AT_WORK: StoryState[] = ['planning', 'implementing', 'checking', 'judging', 'merging'];

/** Stands in until a run's first workflow task has written a view. It names no rules. */
export function openingView(epoch: string, startedAt: number): RunView {
  const lists = { stories: [], waves: [], asks: [], decisions: [], pauses: [], notices: [], children: [] };
  const spending = { usage: NO_USAGE, budget: {} };
  return { version: 1, epoch, rules: '', phase: 'opening', startedAt, tips: {}, ...lists, ...spending };
}

export function runHasEnded({ phase }: RunView): boolean {
  return phase === 'finished' || phase === 'stopped' || phase === 'refused';
}

export function isAtWork({ state }: StoryView): boolean {
  return AT_WORK.includes(state);
}

export function heldPathsReason(holder: string): string {
  return `Waits for paths that ${holder} holds`;
}

/** How many stories the run's success depends on, and how many of those have landed. */
export function countLanded(stories: Pick<StoryView, 'selected' | 'state'>[]): {
  selected: number;
  landed: number;
} {
  const selected = stories.filter((story) => story.selected);
  return { selected: selected.length, landed: selected.filter(({ state }) => state === 'landed').length };
}

/** The reason of a landed story whose revision has not landed. */
export function whyUnrevised(why: string): string {
  return `Its revision has not landed: ${why}`;
}

/** The view of a run that Temporal closed before the workflow could say how it ended. */
export function cutShort(view: RunView, status: string, endedAt: number): RunView {
  const onRequest = status === 'CANCELLED' || status === 'TERMINATED';
  const ending = onRequest ? `was ${status.toLowerCase()}` : status.toLowerCase().replace('_', ' ');
  const settle = (story: StoryView): StoryView => {
    const reason = `the run ${ending}`;
    if (story.revising)
      return { ...story, state: 'landed', revising: undefined, reason: whyUnrevised(reason) };
    if (isAtWork(story) || story.state === 'asking') return { ...story, state: 'parked', reason, endedAt };
    return story.state === 'waiting' ? { ...story, reason } : story;
  };
  return {
    ...view,
    phase: 'stopped',
    endedAt,
    exitCode: onRequest ? 3 : 1,
    reason: `The run's workflow ${ending} in Temporal.`,
    stories: view.stories.map(settle),
    asks: view.asks.filter(({ kind }) => kind === 'action'),
    pauses: [],
  };
}

/** The entries of a view's list that an earlier view did not have. The lists drop their oldest ones. */
export function added<T>(before: T[], after: T[]): T[] {
  const known = new Set(before.map((entry) => JSON.stringify(entry)));
  return after.filter((entry) => !known.has(JSON.stringify(entry)));
}
