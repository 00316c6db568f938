import type { Plans } from '../plan.ts';

export function plansJson({ stories, estimate }: Plans): Record<string, unknown> {
  return {
    plans: stories.flatMap(({ story, title, plan }) => (plan ? [{ story, title, ...plan }] : [])),
    estimate: estimate ?? null,
  };
}
