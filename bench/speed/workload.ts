import { ids, type Options, story } from '../../test/support/project.ts';

/** A backlog, with the time that the scripted agent takes for each call. */
export interface Workload {
  stories: Task[];
  slots: number;
  steps: string[];
  check: string;
  waveSize?: number;
  reviewSeconds?: number;
}

export interface Task {
  id: string;
  needs: string[];
  /** By role. A role that is missing takes no time. */
  seconds: Record<string, number>;
}

export const DEFAULT_STEPS = ['plan', 'qa', 'review'];

export const independent = (names: string[]): Task[] => names.map((id) => ({ id, needs: [], seconds: {} }));

export const chained = (names: string[]): Task[] =>
  names.map((id, at) => ({ id, needs: at === 0 ? [] : [names[at - 1]], seconds: {} }));

/** Agents and checks that take no time, which leaves only Tidemill's own work. */
export function instantStories(size: number): Workload {
  return { stories: independent(ids(size)), steps: DEFAULT_STEPS, slots: 8, check: 'true' };
}

export function backlogOf(stories: Task[]) {
  return stories.map(({ id, needs }) => story(id, { Dependencies: needs.join(', ') || 'none' })).join('');
}

/** The calls of one story, in order. */
export function rolesOf({ steps }: Workload) {
  return ['plan', 'plan-review', 'implement', 'qa'].filter(
    (role) => role === 'implement' || steps.includes(role),
  );
}

export function projectFor({ stories, slots, steps, check, waveSize, reviewSeconds }: Workload): Options {
  const waits = stories.flatMap(({ id, seconds }) =>
    Object.entries(seconds).map(([role, time]) => [`${id} ${role} *`, time] as const),
  );
  if (reviewSeconds) waits.push(['* review *', reviewSeconds]);
  return {
    backlog: backlogOf(stories),
    settings: { concurrency: slots, steps, checks: [check], waveSize },
    moves: Object.fromEntries(waits.map(([pattern, time]) => [pattern, `sleep ${time}; as_usual`])),
  };
}
