import { isCall, type StoredStep } from './steps.ts';

/** The steps of one attempt, and the one that shows its work as it was left. */
export interface StoryAttempt {
  name: string;
  steps: StoredStep[];
  work: StoredStep | undefined;
}

/** A retry counts from 1 again, so attempts are told apart by where the number changes. */
export function attemptsOf(steps: StoredStep[]): StoryAttempt[] {
  const groups: { number: number; steps: StoredStep[] }[] = [];
  for (const step of steps) {
    const last = groups.at(-1);
    const number = step.story === undefined && last ? last.number : Math.max(step.attempt, 1);
    if (last?.number === number) last.steps.push(step);
    else groups.push({ number, steps: [step] });
  }
  return groups.map(({ steps }, i) => ({ name: String(i + 1), steps, work: workOf(steps) }));
}

/** The step that shows the change as the last attempt that made one left it. */
export function latestWork(steps: StoredStep[]): StoredStep | undefined {
  return attemptsOf(steps).findLast(({ work }) => work)?.work;
}

/** A proof's commit has the tick in the backlog too, so a call's is the better one to show. */
function workOf(steps: StoredStep[]): StoredStep | undefined {
  const changes = steps.filter(
    (step) => step.story !== undefined && step.endedAt !== undefined && step.base !== step.commit,
  );
  return changes.findLast(isCall) ?? changes.at(-1);
}
