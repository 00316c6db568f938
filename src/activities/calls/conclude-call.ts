import type { AgentResult } from '../../agents/call-types.ts';
import type { AgentSession, CallRequest, SavedSession } from '../../domain/agent-call.ts';
import type { CallEnding, CallResult, WorkflowKind } from '../../domain/call-result.ts';
import type { Rejection } from '../../domain/evidence.ts';
import { clip, fenced, oneLine } from '../../domain/text.ts';
import { NO_USAGE } from '../../domain/usage.ts';
import { lastSessions } from '../../repository/story-files.ts';
import type { Worktree } from '../../repository/worktrees/types.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import type { HookEvent } from '../hooks.ts';
import { masked, RepositoryStep, type StepContext } from '../step.ts';
import type { PreparedCall } from './prepare-call.ts';
import { effectiveReply, summariseReply } from './read-reply.ts';
import { saveWork } from './save-work.ts';

/** Saves what a writer left, or makes sure that a reader left nothing, and says how the call ended. */
export async function concludeCall(
  step: RepositoryStep,
  worktree: Worktree,
  prepared: PreparedCall,
  agentResult: AgentResult,
): Promise<CallResult> {
  const { order: request, record } = prepared;
  const { usage } = agentResult;
  const given = agentResult.ending.kind === 'replied' ? agentResult.ending.reply : undefined;
  const saved = request.writes
    ? await saveWork(step, worktree, prepared, afterAgentEvent(prepared, agentResult), given)
    : undefined;
  const { work, flags = [] } = saved ?? {};
  const ending = saved
    ? agentResult.ending
    : await voidIfChanged(step.repo, worktree, prepared, agentResult.ending);
  const reply = ending.kind === 'replied' ? effectiveReply(request, ending.reply) : undefined;
  const rejection = saved && (rejectionOfEnding(ending) ?? saved.rejection);
  const result: CallEnding<WorkflowKind> = saved?.note
    ? { kind: 'omissions', note: saved.note }
    : await forWorkflow(step, prepared, reply ? { kind: 'replied', reply } : ending, rejection);

  const session = sessionAfter(prepared, agentResult);
  if (session)
    await keepSession(step, request, { session, actor: request.turn.actor.key, path: worktree.path });
  await step.record({
    ...record,
    commit: work?.commit ?? record.commit,
    endedAt: Date.now(),
    ending: result.kind === 'no-verdict' ? result.kind : ending.kind,
    reply,
    flags,
    rejection,
    usage,
  });
  const resumable = session !== undefined;
  const warnings = flags.map((flag) => `${request.subject.id}: ${flag}`);
  return { step: step.id.number, usage, commit: record.commit, ending: result, work, resumable, warnings };
}

export function afterAgentEvent({ order, subject }: PreparedCall, { ending, usage }: AgentResult): HookEvent {
  const { role, attempt } = order;
  const reply = ending.kind === 'replied' ? ending.reply : undefined;
  return { event: 'after-agent', role, story: subject.id, attempt, ending: ending.kind, reply, usage };
}

/** Says why no agent was called. */
export async function concludePreempted(
  step: StepContext,
  { record }: PreparedCall,
  preempted: NonNullable<PreparedCall['preempted']>,
): Promise<CallResult> {
  const result = { step: step.id.number, usage: NO_USAGE, commit: record.commit, resumable: false };
  switch (preempted.by) {
    case 'stale-plan':
      return { ...result, ending: { kind: 'stale-plan' } };
    case 'ask': {
      const text = await step.writeEvidence('question', preempted.question);
      const question = clip(masked(preempted.question), 1500);
      return { ...result, ending: { kind: 'question', from: 'hook', question, text } };
    }
    case 'hook': {
      const { rejection } = preempted;
      await step.record({ ...record, endedAt: Date.now(), ending: 'held-back', rejection, usage: NO_USAGE });
      return { ...result, ending: { kind: 'setback', setback: await step.setback(rejection) } };
    }
  }
}

/** A call that failed before the model spoke, or was killed, may have left its prompt out of the session. */
export function sessionAfter(
  prepared: Pick<PreparedCall, 'session' | 'promptKeys'>,
  { ending, usage, session }: AgentResult,
): AgentSession | undefined {
  if (!session || ending.kind === 'overflow' || ending.kind === 'session-lost') return undefined;
  const wasRead = ending.kind === 'replied' || (usage.outputTokens > 0 && ending.kind !== 'interrupted');
  return { ...session, heard: wasRead ? prepared.promptKeys : prepared.session?.heard };
}

async function keepSession(
  step: StepContext,
  { role, subject }: CallRequest,
  saved: SavedSession,
): Promise<void> {
  await step.once('session', () => Promise.resolve(saved));
  const story = role === 'implement' ? await step.run.findStory(subject.id) : undefined;
  if (story) await lastSessions.write(step.run.project, story, saved);
}

/** New files are harmless, since nothing that a reader leaves is kept. */
async function voidIfChanged(
  { git: { commits } }: OpenRepository,
  worktree: Worktree,
  { checkedOut }: PreparedCall,
  ending: CallEnding,
): Promise<CallEnding> {
  if (ending.kind !== 'replied') return ending;
  const tree = await worktree.snapshotTracked();
  if (tree === (await commits.treeOf(checkedOut))) return ending;
  const changed = await commits.changedPaths(checkedOut, tree);
  return {
    kind: 'no-verdict',
    why: `its role is read-only, and it changed ${changed.slice(0, 5).join(', ')}`,
  };
}

/** A writer that fails or runs out of time goes back for repair. */
function rejectionOfEnding(ending: CallEnding): Rejection | undefined {
  if (ending.kind === 'failed') {
    const summary = `The agent failed: ${oneLine(ending.why)}`;
    return { kind: 'agent', summary, detail: `The last session failed:\n\n${fenced(ending.why)}` };
  }
  if (ending.kind !== 'timeout') return undefined;
  const detail =
    'The last session ran out of time. Its files are as it left them. Finish what is missing, and run nothing that waits for ever.';
  return { kind: 'timeout', summary: 'The agent ran out of time', detail };
}

async function forWorkflow(
  step: StepContext,
  prepared: PreparedCall,
  ending: CallEnding,
  rejection: Rejection | undefined,
): Promise<CallEnding<WorkflowKind>> {
  if (rejection) return { kind: 'setback', setback: await step.setback(rejection) };
  switch (ending.kind) {
    case 'replied':
      return summariseReply(step, prepared, ending.reply);
    case 'no-verdict':
    case 'failed':
      return { kind: 'no-verdict', why: oneLine(ending.why, 600) };
    case 'timeout':
      return { kind: 'no-verdict', why: 'it ran out of time' };
    case 'fault':
      return { kind: 'fault', fault: { ...ending.fault, message: oneLine(ending.fault.message, 600) } };
    case 'overflow':
    case 'session-lost':
      return { kind: 'session-spent' };
    case 'answered':
      throw new Error('An answer was not validated');
    default:
      return ending;
  }
}
