// The promises, as far as they rest on the scheduler. Each function gives what is broken.
import { pathsOverlap } from '../../../src/domain/path-patterns.ts';
import type { RunView } from '../../../src/domain/run-view.ts';
import { hasEnded } from '../../../src/scheduler/stories.ts';
import type { SimulatedChild } from './child.ts';
import type { World } from './world.ts';

/** After each decision. `turns` are the ids of the turns that had been granted before it. */
export function faultsOfMoment({ run, children, branch, skipped }: World, turns: Set<string>): string[] {
  const calling = [...children.values()].filter(({ call }) => call);
  const granted = run.turns.filter(({ owner, id }) => !turns.has(`${owner} ${id}`));
  const waitsForPerson = ({ actor }) =>
    run.outages.some(
      ({ provider, owner, wait }) => provider === actor.provider && !owner && wait.for === 'person',
    );
  const storyIds = run.children.flatMap(({ story }) => story ?? []);
  return broken({
    'more calls than slots': calling.length > run.policy.concurrency,
    'more calls than the budget allows':
      granted.length > 0 && run.usage.calls + run.turns.length > (run.budget.calls ?? Infinity),
    'a call starts in a run that is paused or ending':
      granted.length > 0 && (run.phase !== 'running' || run.windingDown !== undefined),
    'a call goes to a provider that waits for a person': granted.some(waitsForPerson),
    'two merges at once': run.children.filter(({ kind }) => kind === 'merge').length > 1,
    'two workflows for one story': new Set(storyIds).size < storyIds.length,
    'two stories write the same paths': calling.some((one) =>
      calling.some((other) => one !== other && writeSamePaths(one, other)),
    ),
    'a story is at work before what it needs has landed': storyIds.some(
      (id) => !run.stories.get(id)!.dependsOn.every((other) => branch.has(other)),
    ),
    'a story counts as landed, and is not on the branch': [...run.stories.values()].some(
      ({ id, state }) => state === 'landed' && !branch.has(id),
    ),
    'a skipped story has landed': [...skipped].some((id) => branch.has(id)),
  });
}

export function faultsOfEnd(
  { run, children, branch, reviewed, terminations }: World,
  view: RunView,
): string[] {
  const all = [...children.values()];
  const attemptsAsked = (id: string) =>
    all.reduce((sum, child) => sum + (child.story === id ? child.attemptsAsked : 0), 0);
  const isCutShort = view.phase === 'stopped' || view.reason !== undefined;
  return broken({
    'a workflow outlives the run': all.some((child) => !child.hasEnded),
    'a slot or a request is left': run.turns.length + run.requests.length > 0,
    "the run's tip is not the branch's": view.tips['.'] !== branch.tip,
    'a story is on the branch, and does not count as landed': view.stories.some(
      ({ id, state, revising }) => state !== 'landed' && !revising && branch.has(id),
    ),
    'a story has no reason for not landing': view.stories.some(
      ({ state, reason }) => state !== 'landed' && !reason,
    ),
    'a story was left behind': !isCutShort && !view.stories.every(hasEnded),
    'calls are miscounted': view.usage.calls !== all.reduce((sum, { usage }) => sum + usage.calls, 0),
    'an attempt is counted twice': view.stories.some(({ id, attempts }) => attempts > attemptsAsked(id)),
    'exit code 0 with a story that has not landed':
      view.exitCode === 0 && view.stories.some(({ id, selected }) => selected && !branch.has(id)),
    'exit code 0 with a story that nobody reviewed':
      view.exitCode === 0 && terminations === 0 && branch.commits.some(({ id }) => !reviewed.includes(id)),
  });
}

function writeSamePaths(one: SimulatedChild, other: SimulatedChild) {
  return pathsOverlap(one.call?.writes ?? [], other.call?.writes ?? []);
}

function broken(faults: Record<string, boolean>) {
  return Object.keys(faults).filter((fault) => faults[fault]);
}
