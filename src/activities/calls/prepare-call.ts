import type { AgentCall } from '../../agents/call-types.ts';
import { AGENT_CONFIG_FILES, describeAgent } from '../../agents/index.ts';
import { toolLevelOf } from '../../agents/tool-level.ts';
import type { AgentSession, CallRequest, SavedSession } from '../../domain/agent-call.ts';
import { replyShapeOf } from '../../domain/agent-reply.ts';
import type { CallRecord, Rejection } from '../../domain/evidence.ts';
import { pathMatcher } from '../../domain/path-patterns.ts';
import type { EvidenceFile } from '../../domain/workflow-messages.ts';
import { outageOn, ruleOutMachine } from '../../gates/blame.ts';
import { SetupFailure, type Worktree } from '../../repository/worktrees/types.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { agentOf } from '../../settings/rules/workflow-policy.ts';
import { runHooks, type WorktreeInUse } from '../hooks.ts';
import { masked, type RepositoryStep, type StepContext } from '../step.ts';
import { promptFor } from './prompt.ts';

/** All that a call starts from. It is kept in the step's folder, so that any worker can take the call to its end. */
export interface PreparedCall {
  /** What the workflow asked for. */
  order: CallRequest;
  subject: AgentCall['story'];
  base: string;
  /** The worktree's. Absent in a call of the first release. */
  path?: string;
  /** What the worktree holds. */
  checkedOut: string;
  record: CallRecord;
  prompt?: EvidenceFile;
  /** For a session that goes on: the prompt with what that has heard already. */
  wholePrompt?: EvidenceFile;
  /** What the session will have heard, once it has read the prompt. */
  promptKeys?: string[];
  session?: AgentSession;
  /** Set if no agent is to be called after all. */
  preempted?: { by: 'stale-plan' } | { by: 'ask'; question: string } | { by: 'hook'; rejection: Rejection };
}

/** A story keeps the worktree that it writes in. Anyone else borrows one for the call. */
export async function worktreeFor(
  step: RepositoryStep,
  request: CallRequest,
  prepared: PreparedCall | undefined,
): Promise<Worktree> {
  const holder = request.writes ? step.holders.workflow : step.holders.step;
  // A power cut may have torn the lease of a worktree that holds this call's work.
  const preferred = prepared?.path ?? (await savedSession(step, request))?.path;
  const hasShell = toolLevelOf({ writes: request.writes, shape: replyShapeOf(request) }) === 'run';
  return step.repo.worktrees.lease(holder, preferred, hasShell ? 'judge' : 'agent');
}

export async function prepareCall(
  step: RepositoryStep,
  worktree: Worktree,
  request: CallRequest,
): Promise<PreparedCall> {
  const { repo } = step;
  const { role, attempt, repository, turn, subject: about } = request;
  const { base, commit } = request.work ?? { base: turn.tip, commit: turn.tip };
  const agent = describeAgent(agentOf(repo.settings, turn.actor)).label;
  const record: CallRecord = {
    kind: 'call',
    [about.kind]: about.id,
    revision: about.kind === 'story' ? (await step.run.findStory(about.id))?.revision?.id : undefined,
    role,
    aboutTests: request.exhibits.finding && true,
    agent,
    attempt,
    repository,
    base,
    commit,
    startedAt: Date.now(),
  };
  const checkedOut = request.writes ? commit : await withBaseAgentSettings(repo, base, commit);
  const subject = await subjectOf(step, request);
  const prepared: PreparedCall = { order: request, subject, base, path: worktree.path, checkedOut, record };
  if (await isPlanStale(repo, request)) return { ...prepared, preempted: { by: 'stale-plan' } };

  if (!request.inPlace || !(await worktree.isPrepared())) await prepareWorktree(step, worktree, prepared);
  // The call's time is the agent's, without the set-up.
  record.startedAt = Date.now();
  const event = { event: 'before-agent', role, story: about.id, attempt } as const;
  const hooks = await runHooks(step, event, placeIn(worktree, base));
  if (hooks.rejection) return { ...prepared, preempted: { by: 'hook', rejection: hooks.rejection } };
  if (hooks.ask && !request.hookSettled)
    return { ...prepared, preempted: { by: 'ask', question: hooks.ask } };

  const kept = await savedSession(step, request);
  const session = kept?.path === worktree.path && kept.actor === turn.actor.key ? kept.session : undefined;
  const heard = session?.heard;
  const { whole, news, keys } = await promptFor(step, request, {
    base,
    commit,
    heard,
    additions: hooks.prompt,
  });
  record.promptBytes = Buffer.byteLength(masked(news).trim());
  const [prompt, wholePrompt] = await Promise.all([
    step.writeEvidence('prompt', news),
    heard && step.writeEvidence('whole-prompt', whole),
    step.record(record),
  ]);
  return { ...prepared, prompt, wholePrompt, promptKeys: keys, session };
}

/** Where the agent and its hooks run. */
export function placeIn({ path, variables, access }: Worktree, base: string): WorktreeInUse {
  return { cwd: path, variables: { ...variables, TIDEMILL_BASE: base }, access };
}

async function prepareWorktree(
  step: RepositoryStep,
  worktree: Worktree,
  { checkedOut, base }: PreparedCall,
): Promise<void> {
  try {
    await worktree.prepare(checkedOut, base, step.scope('prepare'));
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const runner = step.runner('story', base, []);
    const { command, output } = error;
    const failure = { during: 'set-up', command, output } as const;
    if (checkedOut === base) throw outageOn(runner, failure);
    // If the story broke the set-up, the agent is needed all the more, and the files are in place.
    await ruleOutMachine(runner, 'set-up', failure, []);
  }
}

/** A judge's CLI loads settings, hooks and instructions from its worktree, so it gets those of the base. */
async function withBaseAgentSettings(
  { git: { commits } }: OpenRepository,
  base: string,
  commit: string,
): Promise<string> {
  if (base === commit) return commit;
  const changed = (await commits.changedPaths(base, commit)).filter(pathMatcher(AGENT_CONFIG_FILES));
  if (changed.length === 0) return commit;
  return commits.commit(
    await commits.restore(commit, base, changed),
    base,
    "The work, with the base's agent settings\n",
  );
}

async function isPlanStale(
  { git }: OpenRepository,
  { plan, role, work, turn }: CallRequest,
): Promise<boolean> {
  if (role !== 'implement' || work || !plan?.approvedOn) return false;
  if (plan.approvedOn === turn.tip || plan.paths.length === 0) return false;
  return (await git.commits.changedPaths(plan.approvedOn, turn.tip)).some(pathMatcher(plan.paths));
}

async function subjectOf({ run }: StepContext, { subject }: CallRequest): Promise<AgentCall['story']> {
  if (subject.kind === 'wave') {
    const { task } = run.rules;
    const body = task.kind === 'goal' ? task.goal : '';
    return { id: subject.id, title: `Wave ${subject.id}`, body, criteria: [] };
  }
  const { id, title, body, criteria } = (await run.story(subject.id)).story;
  return { id, title, body, criteria: criteria.map(({ text }) => ({ text })) };
}

async function savedSession(step: StepContext, { resume }: CallRequest): Promise<SavedSession | undefined> {
  return resume === undefined ? undefined : step.recall<SavedSession>('session', resume);
}
