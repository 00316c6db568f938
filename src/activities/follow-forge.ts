// One round of keeping a live run and its tracker or forge in step.
import { Context } from '@temporalio/activity';
import { differingStories, mergeBacklogs } from '../backlog/merge.ts';
import type { SendCommand } from '../delivery/threads/status-comment.ts';
import { syncThreads } from '../delivery/threads/sync-threads.ts';
import { backlogTaskOf } from '../domain/rules.ts';
import type { RunView } from '../domain/run-view.ts';
import { type Backlog, isTracked, type Story } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import type { SignalName } from '../domain/user-signals.ts';
import { ServiceUnavailable } from '../forges/types.ts';
import { masked } from './step.ts';
import { pinBacklog, readsBacklog, rereadBacklog } from '../settings/rules/reread-backlog.ts';
import { digest } from '../system/files.ts';
import { liveView, tryAgain } from './forge-calls.ts';
import { RunFiles } from './run-files.ts';

/** By run: the change of the backlog that it was last sent. One that it does not take must not be sent for ever. */
const lastSent = new Map<string, string>();

/** It returns only when the service goes down, with the reason, or is back. Otherwise Temporal starts the next round. */
export async function followForge(run: RunFiles, wasDown: boolean): Promise<string | undefined> {
  const { tracker, pullRequests } = run.rules.settings;
  try {
    await keepInStep(run);
  } catch (error) {
    if (wasDown || !(error instanceof ServiceUnavailable)) throw error;
    return oneLine(masked(error.message), 400);
  }
  if (wasDown) return undefined;
  throw tryAgain('Up to date', Math.min(tracker?.poll ?? Infinity, pullRequests?.poll ?? Infinity));
}

async function keepInStep(run: RunFiles): Promise<void> {
  const view = await liveView(run);
  if (view?.epoch === run.ref.epoch && view.phase !== 'opening') {
    // First, since a comment of ours changes an issue's time, by which an edit is known.
    if (isTracked(run.rules.backlog) && readsBacklog(run.rules) && view.phase !== 'stopping')
      await sendBacklogChanges(run, view);
    const send: SendCommand = ({ name, ...payload }, by, request) =>
      signal(run, name, { ...payload, by, request });
    await syncThreads({ repo: await run.repository(), rules: run.rules, view, send });
  }
}

/** Every run lets go of an issue that is withdrawn. Only one that watches takes new ones. */
async function sendBacklogChanges(run: RunFiles, view: RunView): Promise<void> {
  const { project, rules, ref } = run;
  const reading = await rereadBacklog(project, rules);
  const landed = new Set(
    view.stories.flatMap(({ id, state, revising }) => (state === 'landed' || revising ? id : [])),
  );
  const isWatching = backlogTaskOf(rules)?.watch === true;
  const [had, has] = [idsOf(rules.backlog), idsOf(reading.backlog)];
  const isNews = (id: string): boolean => !landed.has(id) && (isWatching || !has.has(id));
  // An issue that was reopened with new text is new work, although its story has landed.
  const isRewritten = ({ id, hash }: Story): boolean =>
    rules.backlog.stories.some((old) => old.id === id && old.hash !== hash);
  const hasChanged =
    [...differingStories(rules.backlog, reading.backlog)].some(isNews) ||
    (isWatching && reading.backlog.stories.some(isRewritten));
  if (!hasChanged) return;

  const backlog = isWatching
    ? reading.backlog
    : mergeBacklogs(rules.backlog, reading.backlog, (id) => had.has(id));
  const change = digest(JSON.stringify([rules.backlog, backlog]));
  if (lastSent.get(ref.epoch) === change) return;
  await signal(run, 'refresh', {
    by: 'the tracker',
    backlog: await pinBacklog(project, ref.epoch, { ...reading, backlog }),
  });
  lastSent.set(ref.epoch, change);
}

function idsOf({ stories }: Backlog): Set<string> {
  return new Set(stories.map(({ id }) => id));
}

function signal({ project }: RunFiles, name: SignalName, payload: object): Promise<void> {
  return Context.current().client.workflow.getHandle(project.workflowId).signal(name, payload);
}
