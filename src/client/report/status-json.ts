import type { PullRequestView } from '../../domain/pull-requests.ts';
import type { StoryView } from '../../domain/run-view.ts';
import { NO_USAGE } from '../../domain/usage.ts';
import { runFile } from '../../evidence/stored-runs.ts';
import type { FullStatus, Outstanding } from '../landed/outstanding.ts';
import type { Services } from '../runs/read-status.ts';
import { reasonOf, titleOf, waysToSettle } from './summaries.ts';

/** The public JSON of `status` and `run`. Fields may be added, never removed or renamed. */
export function statusJson(status: FullStatus): Record<string, unknown> {
  const { project, view, state, services, warnings } = status;
  return {
    version: 1,
    run: {
      id: project.workflowId,
      state,
      branch: project.branch,
      epoch: view.epoch,
      reason: view.reason ?? null,
      exitCode: view.exitCode ?? null,
      startedAt: isoTime(view.startedAt),
      endedAt: isoTime(view.endedAt),
    },
    stories: view.stories.map((story) => storyJson(status, story)),
    ...outstandingJson(status),
    waves: view.waves.map(({ name, state, reason }) => ({ name, state, reason: reason ?? null })),
    pullRequests: (view.pullRequests ?? []).map(({ stories, state, url = null, reason = null }) => ({
      stories,
      state,
      url,
      reason,
    })),
    asks: view.asks.map((ask) => ({
      id: ask.id,
      kind: ask.kind,
      story: ask.story ?? null,
      text: ask.text,
      options: ask.options ?? [],
      recommended: ask.recommended ?? null,
      choices: ask.choices,
      commands: waysToSettle(ask).map(({ command }) => command),
      evidence: ask.evidence ? runFile(project, view.epoch, ask.evidence) : null,
      commit: ask.commit ?? null,
      expiresAt: isoTime(ask.expiresAt),
    })),
    pauses: view.pauses.map((pause) => ({ ...pause, until: isoTime(pause.until) })),
    notices: view.notices.map((notice) => ({ ...notice, at: isoTime(notice.at) })),
    warnings,
    usage: view.usage,
    budget: view.budget,
    services: servicesJson(services),
  };
}

export function storyJson(status: FullStatus, story: StoryView): Record<string, unknown> {
  const isProposed = ({ stories, url }: PullRequestView): boolean =>
    url !== undefined && stories.includes(story.id);
  // An id that has not landed may have stood for other work before.
  const earlier = story.state === 'landed' ? status.pullRequests : [];
  const pullRequest = [...earlier, ...(status.view.pullRequests ?? [])].findLast(isProposed);
  return {
    id: story.id,
    title: titleOf(status, story.id),
    state: story.state,
    reason: reasonOf(story, status.view) ?? null,
    waitsFor: story.waitsFor ?? null,
    attempts: story.attempts,
    wave: story.wave,
    dependsOn: story.dependsOn,
    costUsd: story.costUsd,
    commit: story.commit ?? null,
    host: story.host ?? null,
    pullRequest: pullRequest ? { url: pullRequest.url, state: pullRequest.state } : null,
  };
}

export function noRunJson(services: Services, outstanding: Outstanding): Record<string, unknown> {
  const lists = {
    stories: [],
    ...outstandingJson(outstanding),
    waves: [],
    pullRequests: [],
    asks: [],
    pauses: [],
    notices: [],
    warnings: [],
  };
  return { version: 1, run: null, ...lists, usage: NO_USAGE, budget: {}, services: servicesJson(services) };
}

export function isoTime(at: number | undefined): string | null {
  return at === undefined ? null : new Date(at).toISOString();
}

function outstandingJson({ unaccepted, unacceptedReverts, deferred }: Outstanding): Record<string, unknown> {
  const entries = deferred.map(({ file = null, line = null, ...entry }) => ({ ...entry, file, line }));
  return { unaccepted, unacceptedReverts, deferred: entries };
}

function servicesJson({ worker, server }: Services): Record<string, unknown> {
  return {
    worker: worker ? { pid: worker.pid } : null,
    server: server ? { pid: server.pid, address: server.address, ui: server.ui } : null,
  };
}
