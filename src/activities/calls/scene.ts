import type { AgentCall, Session } from '../../agents/call.ts';
import { AGENT_CONFIG_FILES, describeAgent } from '../../agents/index.ts';
import type { CallOrder } from '../../domain/call.ts';
import type { CallRecord, Rejection } from '../../domain/evidence.ts';
import { pathMatcher } from '../../domain/paths.ts';
import type { Exhibit } from '../../domain/protocol.ts';
import { agentOf } from '../../site/policy.ts';
import type { Site } from '../../site/site.ts';
import { setupInputsChanged } from '../../worktrees/index.ts';
import { SetupFailure, type Worktree } from '../../worktrees/worktree.ts';
import { runHooks } from '../hooks.ts';
import type { StepContext } from '../step.ts';
import { promptFor } from './prompt.ts';

/** All that a call starts from. It is kept in the step's folder, so that any worker can take the call to its end. */
export interface Setting {
  order: CallOrder;
  subject: AgentCall['story'];
  base: string;
  /** What the worktree holds. */
  checkedOut: string;
  record: CallRecord;
  prompt?: Exhibit;
  session?: Session;
  /** Set if no agent is to be called after all. */
  preempted?: { by: 'stale-plan' } | { by: 'ask'; question: string } | { by: 'hook'; rejection: Rejection };
}

/** A session can go on only with the same agent in the same folder, since its history is full of that path. */
export interface KeptSession {
  session: Session;
  actor: string;
  path: string;
}

/** A story keeps the worktree that it writes in. Anyone else borrows one for the call. */
export async function worktreeFor(step: StepContext, site: Site, order: CallOrder): Promise<Worktree> {
  const holder = order.writes ? step.holders.workflow : step.holders.step;
  return site.worktrees.lease(holder, (await keptSession(step, order))?.path);
}

export async function setScene(
  step: StepContext,
  site: Site,
  worktree: Worktree,
  order: CallOrder,
): Promise<Setting> {
  const { role, attempt, repository, turn, subject: about } = order;
  const { base, commit } = order.work ?? { base: turn.tip, commit: turn.tip };
  const agent = describeAgent(agentOf(site.settings, turn.actor)).label;
  const record: CallRecord = {
    kind: 'call',
    [about.kind]: about.id,
    role,
    agent,
    attempt,
    repository,
    base,
    commit,
    startedAt: Date.now(),
  };
  const checkedOut = order.writes ? commit : await withoutPlantedSettings(site, base, commit);
  const setting: Setting = { order, subject: await subjectOf(step, order), base, checkedOut, record };
  if (await isPlanStale(site, order)) return { ...setting, preempted: { by: 'stale-plan' } };

  await prepare(step, site, worktree, setting);
  const event = { event: 'before-agent', role, story: about.id, attempt } as const;
  const place = { cwd: worktree.path, variables: { ...worktree.variables, TIDEMILL_BASE: base } };
  const hooks = await runHooks(step, site, event, place);
  if (hooks.rejection) return { ...setting, preempted: { by: 'hook', rejection: hooks.rejection } };
  if (hooks.ask && !order.hookSettled) return { ...setting, preempted: { by: 'ask', question: hooks.ask } };

  const kept = await keptSession(step, order);
  const session = kept?.path === worktree.path && kept.actor === turn.actor.key ? kept.session : undefined;
  const text = await promptFor(step.run, site, order, {
    base,
    commit,
    resumed: session !== undefined,
    additions: hooks.prompt,
  });
  const [prompt] = await Promise.all([step.exhibit('prompt', text), step.record(record)]);
  return { ...setting, prompt, session };
}

async function prepare(
  step: StepContext,
  site: Site,
  worktree: Worktree,
  { checkedOut, base }: Setting,
): Promise<void> {
  try {
    await worktree.prepare(checkedOut, base, step.scope('prepare'));
  } catch (error) {
    // If the story broke the set-up, the agent is needed all the more, and the files are in place.
    const changed =
      error instanceof SetupFailure ? await site.repository.commits.changedPaths(base, checkedOut) : [];
    if (!setupInputsChanged(site.settings, changed)) throw error;
  }
}

/** A judge's CLI loads settings, hooks and instructions from its worktree, so it gets those of the base. */
async function withoutPlantedSettings(
  { repository: { commits } }: Site,
  base: string,
  commit: string,
): Promise<string> {
  if (base === commit) return commit;
  const planted = (await commits.changedPaths(base, commit)).filter(pathMatcher(AGENT_CONFIG_FILES));
  if (planted.length === 0) return commit;
  return commits.commit(
    await commits.restore(commit, base, planted),
    base,
    "The work, with the base's agent settings\n",
  );
}

async function isPlanStale({ repository }: Site, { plan, role, work, turn }: CallOrder): Promise<boolean> {
  if (
    role !== 'implement' ||
    work ||
    !plan?.approvedOn ||
    plan.approvedOn === turn.tip ||
    plan.paths.length === 0
  )
    return false;
  return (await repository.commits.changedPaths(plan.approvedOn, turn.tip)).some(pathMatcher(plan.paths));
}

async function subjectOf({ run }: StepContext, { subject }: CallOrder): Promise<AgentCall['story']> {
  if (subject.kind === 'wave') {
    const { task } = run.rules;
    return {
      id: subject.id,
      title: `Wave ${subject.id}`,
      body: task.kind === 'goal' ? task.goal : '',
      criteria: [],
    };
  }
  const { id, title, body, criteria } = (await run.story(subject.id)).story;
  return { id, title, body, criteria: criteria.map(({ text }) => ({ text })) };
}

async function keptSession(step: StepContext, { resume }: CallOrder): Promise<KeptSession | undefined> {
  return resume === undefined ? undefined : step.recall<KeptSession>('session', resume);
}
