import { NO_USAGE } from '../domain/usage.ts';
import type { RunView, StoryState, StoryView } from '../domain/view.ts';

const AT_WORK: StoryState[] = ['planning', 'implementing', 'checking', 'judging', 'merging'];

/** Stands in until a run's first workflow task has written a view. It names no rules. */
export function openingView(epoch: string, startedAt: number): RunView {
  const lists = { stories: [], waves: [], asks: [], decisions: [], pauses: [], notices: [], children: [] };
  const spending = { usage: NO_USAGE, budget: {} };
  return { version: 1, epoch, rules: '', phase: 'opening', startedAt, tips: {}, ...lists, ...spending };
}

export function hasEnded({ phase }: RunView): boolean {
  return phase === 'finished' || phase === 'stopped' || phase === 'refused';
}

export function isAtWork({ state }: StoryView): boolean {
  return AT_WORK.includes(state);
}

/** The view of a run that Temporal closed before the workflow could say how it ended. */
export function cutShort(view: RunView, status: string, endedAt: number): RunView {
  const onRequest = status === 'CANCELLED' || status === 'TERMINATED';
  const fate = onRequest ? `was ${status.toLowerCase()}` : status.toLowerCase().replace('_', ' ');
  const settle = (story: StoryView): StoryView => {
    const reason = `the run ${fate}`;
    if (isAtWork(story) || story.state === 'asking') return { ...story, state: 'parked', reason, endedAt };
    return story.state === 'waiting' ? { ...story, reason } : story;
  };
  return {
    ...view,
    phase: 'stopped',
    endedAt,
    exitCode: onRequest ? 3 : 1,
    reason: `The run's workflow ${fate} in Temporal.`,
    stories: view.stories.map(settle),
    asks: view.asks.filter(({ kind }) => kind === 'action'),
    pauses: [],
  };
}
