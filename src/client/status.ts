import { setTimeout as sleep } from 'node:timers/promises';
import { isAtWork } from '../domain/run-view-helpers.ts';
import type { Ask } from '../domain/run-view.ts';
import { readStorySteps } from '../evidence/steps.ts';
import { runFile } from '../evidence/stored-runs.ts';
import { readText } from '../system/files.ts';
import type { Project } from '../system/home-layout.ts';
import { findServer } from '../temporal/server.ts';
import { type FullStatus, type Outstanding, readOutstanding, withOutstanding } from './landed/outstanding.ts';
import { lastAction } from './logs/agent-output.ts';
import { openConnection } from './runs/connection.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { describeRun, findRun, type LiveRun, type Run } from './runs/find-run.ts';
import { pollInterval } from './runs/poll-run.ts';
import { findServices, readStatus, type Services, type Status } from './runs/read-status.ts';

export { gatesNotRun } from '../evidence/gates-not-run.ts';
export type { StoredStep } from '../evidence/steps.ts';
export { withOutstanding } from './landed/outstanding.ts';
export { failureReader } from './logs/failed-attempts.ts';

export type StatusReading =
  | ({ kind: 'no-run'; project: Project; services: Services } & Outstanding)
  | { kind: 'live' | 'ended'; status: FullStatus };

/** The current or last run. */
export async function getStatus(where: Where): Promise<StatusReading> {
  const project = await findProject(where);
  return readingOf(project, await findRun(project));
}

/** Yields the status until the run has ended, and that too. It only looks: it starts no server and no worker. */
export async function* watchStatus(where: Where): AsyncGenerator<StatusReading> {
  const project = await findProject(where);
  let run = await findRun(project);
  let reading = await readingOf(project, run);
  while (run?.live && reading.kind === 'live') {
    yield reading;
    await sleep(pollInterval(run));
    const seen = await lookAgain(run).catch(() => undefined);
    run = seen ?? run;
    reading = seen
      ? await readingOf(project, seen, reading.status)
      : { kind: 'live', status: { ...reading.status, state: 'interrupted' } };
  }
  yield reading;
}

/** The plan, diff or output that an ask is about, unless it only repeats the ask. */
export async function readAskEvidence(
  { project, view }: Status,
  ask: Ask,
): Promise<{ file: string; text: string } | undefined> {
  if (!ask.evidence) return undefined;
  const file = runFile(project, view.epoch, ask.evidence);
  const text = (await readText(file)) ?? '';
  return text.trim() === ask.text.trim() ? undefined : { file, text };
}

/** By story: the latest thing that its running step did. */
export async function lastActions({ project, view }: Status): Promise<Map<string, string>> {
  const entries = view.stories.filter(isAtWork).map(async ({ id }): Promise<[string, string]> => {
    const step = (await readStorySteps(project, view.epoch, id)).at(-1);
    return [id, step && !step.endedAt ? await lastAction(step) : ''];
  });
  return new Map(await Promise.all(entries));
}

async function readingOf(project: Project, run: Run | undefined, earlier?: Status): Promise<StatusReading> {
  if (!run)
    return {
      kind: 'no-run',
      project,
      services: await findServices(project),
      ...(await readOutstanding(project)),
    };
  return {
    kind: run.live ? 'live' : 'ended',
    status: await withOutstanding(await readStatus(project, run, earlier)),
  };
}

async function lookAgain({ link }: LiveRun): Promise<Run | undefined> {
  const server = await findServer(link.project.home);
  if (!server) return undefined;
  return describeRun(server.address === link.server.address ? link : await openConnection(link.project));
}
