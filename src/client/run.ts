import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Login } from '../agents/adapter.ts';
import { describeAgent } from '../agents/describe-abilities.ts';
import { inspectAgent } from '../agents/inspect-installation.ts';
import type { Rules, Task } from '../domain/rules.ts';
import { type AgentSettings, SETTINGS_FILE } from '../domain/settings.ts';
import { readSteps, type StoredStep } from '../evidence/steps.ts';
import { runFile } from '../evidence/stored-runs.ts';
import { mask } from '../jobs/mask.ts';
import { secretsIn } from '../jobs/secrets.ts';
import { agentsOf } from '../settings/index.ts';
import { collecting } from '../settings/rules/collect-faults.ts';
import { refuseBadToken } from '../settings/rules/forge-location.ts';
import { type PinOptions, pinRules } from '../settings/rules/pin.ts';
import { refuseBrokenSandbox } from '../settings/rules/sandbox.ts';
import { readText } from '../system/files.ts';
import { ensureWorker } from '../temporal/worker-process.ts';
import { refuseInsideJob } from './inside-job.ts';
import { limitNewRun } from './runs/assistant-limits.ts';
import { claimBranch, wasTakenOver } from './runs/claim-branch.ts';
import type { RunConnection, Say } from './runs/connection.ts';
import { stopAndWait, terminate } from './runs/end-run.ts';
import { branchesToday, findProject } from './runs/find-project.ts';
import { describeRun, findRun, type LiveRun } from './runs/find-run.ts';
import { passTaskOn } from './runs/join-run.ts';
import { pollRun } from './runs/poll-run.ts';
import { readStatus, type Status } from './runs/read-status.ts';
import type { AmendmentResult } from './signals/send-amendment.ts';
import { newSignal, sendSignal } from './signals/send-signal.ts';
import { isJoinable, startWorkflow } from './runs/start-workflow.ts';

export interface RunRequest extends PinOptions {
  /** Ends the live run first, and keeps its work. */
  restart?: boolean;
  /** Advice for a story's first agent call. */
  guidance?: { story: string; text: string };
}

export interface StartListener {
  say: Say;
  /** Called before a run would start with no tidemill.yaml, so that the caller can offer to write one. */
  onMissingSettings?: () => Promise<void>;
}

/** Names a run for `followRun`. */
export interface RunHandle {
  link: RunConnection;
  epoch: string;
}

export type RunStart =
  /** `logins` asks the agents' CLIs, which takes a while, so nothing should wait for it. */
  | {
      kind: 'started';
      run: RunHandle;
      rules: Rules;
      agents: string[];
      logins: Promise<AgentLogin[]>;
    }
  /** `amended` is set if the run was asked to do more than it did. */
  | { kind: 'joined'; run: RunHandle; status: Status | undefined; amended?: AmendmentResult };

export interface AgentLogin {
  agent: string;
  login: Login;
}

export interface RunEnd {
  status: Status;
  steps: StoredStep[];
  /** For a refused run: the output of what failed. */
  refusal: string | undefined;
}

/** Joins the live run, or else starts one for the task. */
export async function startRun(request: RunRequest, listener: StartListener): Promise<RunStart> {
  const { task, restart } = request;
  // A job may well run Tidemill on a repository of its own, but it must not end a run or undo a story.
  if (restart) refuseInsideJob('run --restart');
  if (task.kind === 'revert') refuseInsideJob('revert');
  // With no project, pinning the rules says what is wrong, together with every other fault.
  const project = await collecting([], () => findProject(request.dir));
  const last = project && (await findRun(project));
  if (last?.live && !restart && (await isJoinable(last))) {
    const { project: own } = last.link;
    // Other commands fall back on a run for another branch. Starting one goes by the branch that is checked out.
    const { branch = own.branch } = await branchesToday(own.root);
    if (branch !== own.branch)
      listener.say(`The run on ${own.branch} is still live. This is another, for another branch.`);
    else if (await wasTakenOver(own)) return startAfterOtherHome(request, last, listener);
    else return join(last, request, listener);
  }
  if (project && !existsSync(path.join(project.root, SETTINGS_FILE))) await listener.onMissingSettings?.();
  return start(request, last?.live ? last : undefined, listener);
}

/**
 * Yields the run's status as it goes, and returns how it ended. It starts a dead server or worker again, but after
 * `tidemill down` it returns nothing.
 */
export async function* followRun(
  { link, epoch }: RunHandle,
  say: Say,
): AsyncGenerator<Status, RunEnd | undefined> {
  const { project } = link;
  let status: Status | undefined;
  for await (const run of pollRun(link, epoch, say)) {
    yield (status = await readStatus(project, run, status));
    if (run.live) continue;
    return {
      status,
      steps: await readSteps(project, epoch),
      refusal: await readText(runFile(project, epoch, 'refusal.txt')),
    };
  }
  return undefined;
}

/** For a caller that does not follow the run. One that was interrupted has no worker. */
export async function leaveRunning({ link }: RunHandle): Promise<void> {
  await ensureWorker(link.project, link.server);
}

async function start(
  request: RunRequest,
  live: LiveRun | undefined,
  listener: StartListener,
): Promise<RunStart> {
  const { say } = listener;
  const { project, warnings, ...pinned } = await pinRules({ ...request, task: withoutSecrets(request.task) });
  const rules = await limitNewRun(project, pinned.rules, say);
  await refuseBrokenSandbox(rules);
  await refuseBadToken(rules, project.home);
  for (const warning of warnings) say(`Warning: ${warning}`);
  const agents = new Map(
    Object.values(rules.repositories)
      .flatMap(({ settings }) => agentsOf(settings))
      .map((agent) => [describeAgent(agent).label, agent]),
  );
  const logins = loginsOf(agents);
  if (live && request.restart) await stopAndWait(live, say);

  const { isNew, ...run } = await startWorkflow(project, rules, say);
  if (!isNew) {
    const other = await describeRun(run.link);
    return other?.live ? join(other, request, listener) : { kind: 'joined', run, status: undefined };
  }
  if (request.guidance) await sendSignal(run.link, newSignal('guide', request.guidance));
  return { kind: 'started', run, rules, agents: [...agents.keys()], logins };
}

/** The run knows nothing of what the other home has landed, so it must not take another step. */
async function startAfterOtherHome(
  request: RunRequest,
  run: LiveRun,
  listener: StartListener,
): Promise<RunStart> {
  // Refuses if the other home is still at work.
  await claimBranch(run.link);
  listener.say(`Another Tidemill home has run on ${run.link.project.branch} since, so this run starts anew.`);
  await terminate(run.link, run.link.project.workflowId);
  return start(request, undefined, listener);
}

async function join(run: LiveRun, request: RunRequest, listener: StartListener): Promise<RunStart> {
  const link = await claimBranch(run.link);
  const amended = await passTaskOn({ ...run, link }, request);
  if (amended?.kind === 'too-late') return start(request, undefined, listener);
  const now = (amended && (await describeRun(link))) ?? run;
  return {
    kind: 'joined',
    run: { link, epoch: run.view.epoch },
    status: await readStatus(link.project, now),
    amended,
  };
}

async function loginsOf(agents: Map<string, AgentSettings>): Promise<AgentLogin[]> {
  const logins = [...agents].map(async ([label, agent]) => {
    const inspection = await inspectAgent(agent).catch(() => undefined);
    // A program of the user's own is not asked, and has no version.
    if (!inspection || (inspection.login === 'unknown' && !inspection.version)) return [];
    return [{ agent: label, login: inspection.login }];
  });
  return (await Promise.all(logins)).flat();
}

/** A task's text goes into prompts and commit messages. */
function withoutSecrets(task: Task): Task {
  const secrets = secretsIn(process.env);
  if (task.kind === 'goal') return { ...task, goal: mask(task.goal, secrets) };
  if (task.kind === 'revise')
    return { ...task, revision: { ...task.revision, text: mask(task.revision.text, secrets) } };
  return task.kind === 'revert' && task.text ? { ...task, text: mask(task.text, secrets) } : task;
}
