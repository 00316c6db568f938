import path from 'node:path';
import { callAgent as callAdapter } from '../../agents/index.ts';
import type { AgentResult } from '../../agents/call.ts';
import type { CallOrder, CallResult, Step } from '../../domain/call.ts';
import { endJobs } from '../../jobs/index.ts';
import { agentOf } from '../../site/policy.ts';
import type { Site } from '../../site/site.ts';
import type { Worktree } from '../../worktrees/worktree.ts';
import { tellHooks } from '../hooks.ts';
import { type StepContext, stepFolder } from '../step.ts';
import type { Workspace } from '../workspace.ts';
import { concludeCall, concludePreempted } from './conclude.ts';
import { type Setting, setScene, worktreeFor } from './scene.ts';
import { shapeOf } from './shape.ts';

const AGENT_FOLDER = 'agent';

/** Prepares a worktree and a prompt, watches the agent's job, and saves or checks what it left. */
export async function callAgent(step: StepContext, order: CallOrder): Promise<CallResult> {
  const site = await step.run.site(order.repository);
  const result = await step.once('call', async () => {
    const worktree = await worktreeFor(step, site, order);
    // Once the scene is set an agent may be at work in it, so it is never set twice.
    const setting = await step.once('setting', () => setScene(step, site, worktree, order));
    if (setting.preempted) return concludePreempted(step, setting, setting.preempted);
    const { heard, warnings } = await watchAgent(step, site, worktree, setting);
    return { ...(await concludeCall(step, site, worktree, setting, heard)), warnings };
  });
  if (!order.writes) await site.worktrees.release(step.holders.step);
  return result;
}

/** Takes a call to its end after its job was ended, so that its work is saved and its usage is known. */
export async function finishCall(step: StepContext): Promise<void> {
  const setting = await step.recall<Setting>('setting');
  if (setting) await callAgent(step, setting.order);
}

export async function interruptCall(workspace: Workspace, step: Step): Promise<void> {
  await endJobs(path.join(stepFolder(await workspace.run(step), step), AGENT_FOLDER));
}

async function watchAgent(
  step: StepContext,
  site: Site,
  worktree: Worktree,
  setting: Setting,
): Promise<{ heard: AgentResult; warnings: string[] }> {
  const { order, base, session, subject } = setting;
  const { role, writes, attempt, turn } = order;
  const variables = { ...worktree.variables, TIDEMILL_BASE: base };
  const call = {
    folder: path.join(step.folder, AGENT_FOLDER),
    agent: agentOf(site.settings, turn.actor),
    role,
    shape: shapeOf(order),
    writes,
    attempt,
    story: subject,
    prompt: await step.run.read([setting.prompt]),
    cwd: worktree.path,
    checkout: site.root,
    variables,
    session,
    allowance: turn.allowance,
    overageAllowed: turn.overageAllowed,
    readPinned: (file: string) => site.repository.commits.readFile(site.baseCommit, file),
    settings: site.settings,
  };
  const heard = await callAdapter(call, step.signal);
  const { ending, usage } = heard;
  const reply = ending.kind === 'replied' ? ending.reply : undefined;
  const event = {
    event: 'after-agent',
    role,
    story: subject.id,
    attempt,
    ending: ending.kind,
    reply,
    usage,
  } as const;
  return { heard, warnings: await tellHooks(step, site, event, { cwd: worktree.path, variables }) };
}
