/**
 * Changes to the scheduler that a run of an earlier release must not see while it replays. The scheduler cannot call
 * `patched()`, so the run workflow asks for each of these and puts the answers in `run.patches`.
 * The ids are stored in histories: never rename one.
 */
export const PATCHES = [
  'bound-decisions',
  'fail-on-internal-errors',
  'scoped-pauses',
  'uncounted-waits',
  'keep-guidance',
  'merge-wait',
  'end-behind-rejection',
] as const;

export type Patch = (typeof PATCHES)[number];
