import { isLocalChild } from '../../domain/child-ids.ts';
import { backlogTaskOf } from '../../domain/rules.ts';
import { isAtWork } from '../../domain/run-view-helpers.ts';
import type { Ask, PauseView, RunView, StoryView } from '../../domain/run-view.ts';
import { isTracked } from '../../domain/story.ts';
import { count, inline, oneLine } from '../../domain/text.ts';
import { modelLabel } from '../../domain/workflow-policy.ts';
import { isProof, type StoredStep } from '../../evidence/steps.ts';
import { settlingCommand } from '../../scheduler/asks.ts';
import type { Project } from '../../system/home-layout.ts';
import type { Server } from '../../temporal/server.ts';
import type { FullStatus, Outstanding } from '../landed/outstanding.ts';
import type { UnacceptedStory } from '../landed/standing-stories.ts';
import type { Status } from '../runs/read-status.ts';
import { formatTime, shellWord } from './format-values.ts';

/** A command to type, and what it does. */
export interface Suggestion {
  command: string;
  effect: string;
}

/** A run in which nothing can move is not said to be running. */
export function standingOf({ state, view, rules }: Status): string {
  if (state !== 'running') return state;
  const asks = view.asks.filter(({ kind }) => kind !== 'action');
  const isIdle = view.phase !== 'opening' && asks.length === 0 && !view.children.some(isLocalChild);
  if (isIdle && view.children.length > 0) return 'following pull requests';
  if (isIdle && rules && backlogTaskOf(rules)?.watch)
    return `watching for ${isTracked(rules.backlog) ? 'issues' : 'commits'}`;
  const isHeld = asks.some(({ kind, story }) => story === undefined && ['budget', 'provider'].includes(kind));
  // While the whole run is held, a story in any other step only waits for its next call.
  const moves = (story: StoryView): boolean =>
    isHeld ? story.state === 'checking' || story.state === 'merging' : isAtWork(story);
  return asks.length > 0 && !view.stories.some(moves) ? 'waiting for you' : state;
}

export function progressOf({ phase, stories }: RunView): string {
  if (phase === 'opening') return 'setting up and checking the base';
  if (phase === 'refused') return 'nothing was started';
  const selected = stories.filter((story) => story.selected);
  if (selected.length === 0) return 'no stories to do';
  const reverted = selected.filter(({ state }) => state === 'reverted').length;
  if (reverted === selected.length) return `${count(reverted, 'story', 'stories')} reverted`;
  const landed = selected.filter(({ state, revising }) => state === 'landed' || revising);
  const planned = selected.filter((story) => story.state === 'waiting' && story.planned).length;
  if (landed.length === 0 && planned > 0)
    return `${planned} of ${count(selected.length, 'story', 'stories')} planned`;
  const revising = selected.filter((story) => story.revising).length;
  const unrevised = selected.filter((story) => story.revisionFailed).length;
  return [
    `${landed.length} of ${count(selected.length, 'story', 'stories')} landed`,
    ...(revising > 0 ? [`${revising} being revised`] : []),
    ...(unrevised > 0 ? [`${count(unrevised, 'revision')} not landed`] : []),
  ].join(', ');
}

/** Why a story stands where it does, for one that is neither at work nor landed. */
export function reasonOf(story: StoryView, view: RunView): string | undefined {
  if (story.reason || story.state !== 'waiting') return story.reason;
  return view.endedAt === undefined ? undefined : 'the run ended before its turn';
}

export function describeRevisions({ revisions, accepted }: UnacceptedStory): string {
  const lacking = revisions.filter((revision) => !revision.accepted).length;
  if (accepted) return `accepted but for ${count(lacking, 'revision')}`;
  return lacking > 0 ? count(lacking, 'revision') : '';
}

export function describeReverts({ unacceptedReverts }: Outstanding): string[] {
  if (unacceptedReverts.length === 0) return [];
  return [`Reverted, but in the base until the revert is accepted: ${inline(unacceptedReverts)}.`];
}

export function describePause({ story, kind, message, until, ...agent }: PauseView): string {
  const calls = story === undefined ? 'Calls' : `The calls of ${story}`;
  const awaited = until === undefined ? 'until it answers again' : `until ${formatTime(until)}`;
  return `${calls} to ${modelLabel(agent)} wait ${awaited} (${kind}): ${oneLine(message)}`;
}

/** What a reader of the branch should look at, even though it passed. */
export function cautions({ view }: Status, steps: StoredStep[]): string[] {
  const proofs = steps.filter(isProof);
  const flaky = proofs.flatMap(({ checks }) => checks.filter(({ verdict }) => verdict === 'flaky'));
  const failedWaves = view.waves.filter(({ state }) => state === 'failed');
  const all = [
    ...failedWaves.map(({ name, reason }) => `Wave ${name} failed: ${reason ?? 'no reason was given'}`),
    ...flaky.map(({ command }) => `Flaky check, which passed only on a retry: ${command}`),
    ...steps.flatMap(({ story, flags = [] }) => flags.map((flag) => (story ? `${story}: ${flag}` : flag))),
    ...view.notices.filter(({ kind }) => kind === 'warning').map(({ text }) => text),
  ];
  return [...new Set(all)];
}

export function waysToSettle({ id, choices }: Ask): Suggestion[] {
  return (['answer', 'approve', 'reject'] as const).flatMap((verb) => {
    const effect = choices[verb];
    return effect === undefined ? [] : [{ command: settlingCommand(verb, shellWord(id)), effect }];
  });
}

export function nextCommands(status: FullStatus): Suggestion[] {
  const run = { command: runCommand(status), effect: 'goes on with what is left, from the saved work' };
  switch (status.state) {
    case 'running':
    case 'stopping':
      return [{ command: 'tidemill status --watch', effect: 'follows the run' }];
    case 'paused':
      return [{ command: 'tidemill resume', effect: 'lets the run go on' }];
    case 'interrupted':
      return [{ command: 'tidemill run', effect: 'starts a worker, and the run goes on where it was' }];
    case 'refused':
      return [{ ...run, effect: 'tries again, once that is put right' }, ...afterLanding(status)];
    case 'stopped':
    case 'finished':
      return [
        ...afterParking(status),
        ...(isAllDone(status) ? [] : [run]),
        ...afterLanding(status).filter(({ command }) => isAllDone(status) || command !== run.command),
      ];
  }
}

function isAllDone({ view }: Status): boolean {
  return view.exitCode === 0 && !view.stories.some(({ state }) => state === 'waiting');
}

function afterParking({ view }: Status): Suggestion[] {
  const parked = view.stories.find(({ state }) => state === 'parked');
  if (!parked || view.phase === 'stopped') return [];
  const id = shellWord(parked.id);
  return [
    { command: `tidemill show ${id}`, effect: 'shows what each attempt did' },
    { command: `tidemill retry ${id} "TEXT"`, effect: 'gives it fresh attempts, with your advice' },
  ];
}

function afterLanding({ unaccepted, unacceptedReverts, project, rules }: FullStatus): Suggestion[] {
  if (unaccepted.length + unacceptedReverts.length === 0) return [];
  return [
    { command: 'tidemill report', effect: 'shows the evidence, time and cost' },
    rules?.settings.pullRequests
      ? {
          command: 'tidemill run --watch',
          effect: 'stays, and follows the pull requests until they are merged',
        }
      : { command: 'tidemill accept', effect: `brings ${project.branch} into your branch` },
  ];
}

/** The command that takes up the same task again. */
function runCommand({ rules, view }: Status): string {
  const task = rules?.task;
  // A revision that a stop has cut short is on record, and any run makes it.
  if (task?.kind === 'revise' && view.phase !== 'stopped')
    return `tidemill revise ${shellWord(task.story)} "TEXT"`;
  if (task?.kind === 'sweep') return 'tidemill sweep';
  if (task?.kind === 'revert') return `tidemill revert ${shellWord(task.story)}`;
  if (task?.kind !== 'goal')
    return task?.kind === 'backlog' && task.watch ? 'tidemill run --watch' : 'tidemill run';
  const flags = Object.entries({ goal: task.goal, until: task.until, metric: task.metric?.run });
  const words = flags.flatMap(([flag, value]) => (value ? [`--${flag}`, shellWord(value)] : []));
  return ['tidemill run', ...words, ...(task.metric?.better === 'lower' ? ['--minimize'] : [])].join(' ');
}

export function titleOf({ stories }: Status, id: string): string {
  return stories.get(id)?.title ?? id;
}

/** The run's page in the Web UI. */
export function webPage(project: Project, server: Server | undefined): string | undefined {
  if (!server?.ui) return undefined;
  const parts = ['namespaces', server.namespace, 'workflows', project.workflowId];
  return [server.ui, ...parts.map(encodeURIComponent)].join('/');
}
