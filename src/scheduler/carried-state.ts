// The run's state as it is carried over a continue-as-new, perhaps from an earlier release.
import { firstBudgetPeriod, type RunState, type StoryRow } from './run-state.ts';

/** To change the shape of `RunState`, raise this and add a step to `migrate`. */
export const STATE_VERSION = 4;

/** Begins the failure by which a client knows this case. Other releases look for these very words. */
export const NEWER_STATE = 'A newer Tidemill has carried this run on';

export type CarriedState = Omit<RunState, 'stories' | 'patches'> & {
  /** The first release wrote none, which means 1. */
  version?: number;
  stories: StoryRow[];
};

export function toCarried({ patches, stories, ...rest }: RunState): CarriedState {
  return { ...rest, version: STATE_VERSION, stories: [...stories.values()] };
}

export function fromCarried(carried: CarriedState): RunState {
  const { version, stories, ...rest } = migrate(carried);
  return { ...rest, patches: [], stories: new Map(stories.map((row) => [row.id, row])) };
}

function migrate(carried: CarriedState): CarriedState {
  const { version = 1 } = carried;
  if (version > STATE_VERSION) {
    // A plain error fails the workflow's task and not the run, so a newer worker can still go on with it.
    throw new Error(
      `${NEWER_STATE}: its state has version ${version}, and this one reads up to ${STATE_VERSION}. Upgrade Tidemill.`,
    );
  }
  // Version 3 lets a pause have a narrower scope than its provider. One that names none reads as it did.
  const { stories, startedAt, counts } = carried;
  return {
    ...carried,
    ...(version < 2 && { droppedDecisions: 0, stories: stories.map(withBlocker) }),
    ...(version < 4 && {
      pullRequests: [],
      unproposed: [],
      amendments: [],
      seenBases: {},
      waited: 0,
      budgetPeriod: firstBudgetPeriod(startedAt),
      counts: { ...counts, amendments: 0 },
    }),
  };
}

/** Version 1 named the blocking story only in the reason. */
function withBlocker(row: StoryRow): StoryRow {
  const blockedBy =
    row.state === 'blocked' ? /^Needs (.+), which is \w+$/s.exec(row.reason ?? '')?.[1] : undefined;
  return blockedBy === undefined ? row : { ...row, blockedBy };
}
