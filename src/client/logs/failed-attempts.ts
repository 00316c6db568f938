// The run's view says where a story stands. Why an attempt failed is only in its steps.
import path from 'node:path';
import type { RunView, StoryView } from '../../domain/run-view.ts';
import { readStorySteps, type StoredStep } from '../../evidence/steps.ts';
import type { Project } from '../../system/home-layout.ts';

export interface FailedAttempt {
  story: string;
  attempt: number;
  why: string;
}

/** Gives a function that reads the failures of the stories that have moved since `before`, each failure once. */
export function failureReader(): (
  before: RunView,
  now: { project: Project; view: RunView },
) => Promise<FailedAttempt[]> {
  const seen = new Set<string>();
  return async (before, { project, view }) => {
    const earlier = new Map(before.stories.map((story) => [story.id, story]));
    const failures: FailedAttempt[] = [];
    for (const { id } of view.stories.filter((story) => mayHaveFailed(earlier.get(story.id), story)))
      for (const step of await readStorySteps(project, view.epoch, id)) {
        const why = failureOf(step);
        // A probe that stays red has failed twice in one attempt.
        const key = JSON.stringify([path.dirname(step.folder), id, step.attempt, why]);
        if (why === undefined || seen.has(key)) continue;
        seen.add(key);
        failures.push({ story: id, attempt: step.attempt, why });
      }
    return failures;
  };
}

/** A story's state is `planning` while an agent works out why its attempts failed. */
export async function isInDiagnosis(
  project: Project,
  epoch: string,
  { id, state, attempts }: StoryView,
): Promise<boolean> {
  const last = state === 'planning' && attempts > 0 && (await readStorySteps(project, epoch, id)).at(-1);
  // Until the call has begun, the last step is the one that failed.
  return !!last && (failureOf(last) !== undefined || (last.kind === 'call' && last.role === 'diagnose'));
}

function mayHaveFailed(was: StoryView | undefined, { state, attempts }: StoryView): boolean {
  if (was?.state === state && was.attempts === attempts) return false;
  return attempts > 1 || (attempts === 1 && ['planning', 'asking', 'parked'].includes(state));
}

function failureOf(step: StoredStep): string | undefined {
  if (step.rejection) return step.rejection.summary;
  if (step.kind !== 'call' || step.reply?.outcome !== 'rejected' || step.role.startsWith('plan'))
    return undefined;
  return `${step.role} said no: ${step.reply.summary}`;
}
