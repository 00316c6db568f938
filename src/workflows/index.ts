import type { run as Run } from './run.ts';

export { merge } from './merge.ts';
export { pullRequest } from './pull-request.ts';
export { story } from './story.ts';
export { wave } from './wave.ts';

/** The sandbox evaluates modules anew for each workflow, and only this one needs the costly ones, such as zod. */
export const run: typeof Run = async (input) =>
  (await import(/* webpackMode: "eager" */ './run.ts')).run(input);
