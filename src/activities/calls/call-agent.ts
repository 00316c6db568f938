import path from 'node:path';
import type { AgentResult } from '../../agents/call-types.ts';
import { runAgent } from '../../agents/index.ts';
import type { CallRequest, StepId } from '../../domain/agent-call.ts';
import { replyShapeOf } from '../../domain/agent-reply.ts';
import type { CallResult } from '../../domain/call-result.ts';
import { withUsage } from '../../domain/machine-fault.ts';
import type { Usage } from '../../domain/usage.ts';
import { endJobs } from '../../jobs/index.ts';
import type { Worktree } from '../../repository/worktrees/types.ts';
import { agentOf } from '../../settings/rules/workflow-policy.ts';
import { runAfterHooks } from '../hooks.ts';
import type { OpenRuns } from '../run-files.ts';
import { despiteKilledGit, RepositoryStep, type StepContext, stepFolder } from '../step.ts';
import { afterAgentEvent, concludeCall, concludePreempted } from './conclude-call.ts';
import { placeIn, prepareCall, type PreparedCall, worktreeFor } from './prepare-call.ts';

const AGENT_FOLDER = 'agent';
/** The name under which a step keeps its `PreparedCall`. */
const PREPARED = 'setting';

/** Prepares a worktree and a prompt, watches the agent's job, and saves or checks what it left. */
export async function callAgent(context: StepContext, request: CallRequest): Promise<CallResult> {
  const step = context.in(await context.run.repository(request.repository));
  const result = await step.once('call', async () => {
    const worktree = await worktreeFor(step, request, await step.recall(PREPARED));
    // Once the worktree is prepared an agent may be at work in it, so it is never prepared twice.
    const prepared = await step.once(PREPARED, () => prepareCall(step, worktree, request));
    if (prepared.preempted) return concludePreempted(step, prepared, prepared.preempted);
    const agentResult = await watchAgent(step, worktree, prepared);
    const { usage } = agentResult;
    return counting(usage, async () => {
      await step.record({ ...prepared.record, usage });
      const warnings = await runAfterHooks(
        step,
        afterAgentEvent(prepared, agentResult),
        placeIn(worktree, prepared.base),
      );
      const concluded = await concludeCall(step, worktree, prepared, agentResult);
      return { ...concluded, warnings: [...warnings, ...(concluded.warnings ?? [])] };
    });
  });
  if (!request.writes) await step.repo.worktrees.release(step.holders.step);
  return result;
}

/** Takes a call to its end after its job was ended, so that its work is saved and its usage is known. */
export async function finishCall(step: StepContext): Promise<void> {
  const prepared = await step.recall<PreparedCall>(PREPARED);
  if (prepared) await callAgent(step, prepared.order);
}

export function isUnfinishedCall(step: StepContext): boolean {
  return step.has(PREPARED) && !step.has('call');
}

export async function interruptCall(openRuns: OpenRuns, step: StepId): Promise<void> {
  await endJobs(path.join(stepFolder(await openRuns.run(step), step), AGENT_FOLDER));
}

/** The call has been paid for, whatever fails after it. */
async function counting(usage: Usage, conclude: () => Promise<CallResult>): Promise<CallResult> {
  try {
    return await despiteKilledGit(conclude);
  } catch (error) {
    throw withUsage(error, usage);
  }
}

async function watchAgent(
  step: RepositoryStep,
  worktree: Worktree,
  prepared: PreparedCall,
): Promise<AgentResult> {
  const { repo } = step;
  const { order: request, base, session, subject } = prepared;
  const { role, writes, attempt, turn } = request;
  const call = {
    folder: path.join(step.folder, AGENT_FOLDER),
    agent: agentOf(repo.settings, turn.actor),
    role,
    shape: replyShapeOf(request),
    writes,
    attempt,
    story: subject,
    prompt: await step.run.read([prepared.prompt]),
    wholePrompt: prepared.wholePrompt && (await step.run.read([prepared.wholePrompt])),
    ...placeIn(worktree, base),
    access: await worktree.access(step.folder),
    checkout: repo.root,
    session,
    allowance: turn.allowance,
    overageAllowed: turn.overageAllowed,
    readPinned: (file: string) => repo.git.commits.readFile(repo.baseCommit, file),
    settings: repo.settings,
  };
  return runAgent(call, step.signal);
}
