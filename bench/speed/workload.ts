import { type Options, story } from '../../test/support/project.ts';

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
    backlog: stories.map(({ id, needs }) => story(id, { Dependencies: needs.join(', ') || 'none' })).join(''),
    settings: { concurrency: slots, steps, checks: [check], waveSize },
    moves: Object.fromEntries(waits.map(([pattern, time]) => [pattern, `sleep ${time}; as_usual`])),
  };
}
