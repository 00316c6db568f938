import type { AgentEnding, AgentResult } from '../../agents/call.ts';
import type { CallEnding, CallResult, Draft } from '../../domain/call.ts';
import type { Rejection } from '../../domain/evidence.ts';
import type { Reply } from '../../domain/reply.ts';
import { clip, fenced, oneLine } from '../../domain/text.ts';
import { NO_USAGE } from '../../domain/usage.ts';
import type { Site } from '../../site/site.ts';
import type { Worktree } from '../../worktrees/worktree.ts';
import { masked, type StepContext } from '../step.ts';
import { takeReply } from './reply.ts';
import { saveWork } from './save.ts';
import type { KeptSession, Setting } from './scene.ts';

interface Judged {
  ending: CallEnding;
  reply?: Reply;
  rejection?: Rejection;
}

/** Saves what a writer left, or makes sure that a reader left nothing, and says how the call ended. */
export async function concludeCall(
  step: StepContext,
  site: Site,
  worktree: Worktree,
  setting: Setting,
  heard: AgentResult,
): Promise<CallResult> {
  const { order, record } = setting;
  const { usage } = heard;
  const tree = await worktree.snapshot();
  let { ending } = heard;
  let work: Draft | undefined;
  if (order.writes)
    work = await saveWork(
      step.run,
      site,
      setting,
      tree,
      ending.kind === 'replied' ? ending.reply : undefined,
    );
  else if (ending.kind === 'replied') ending = await voidIfChanged(site, setting, tree, ending);

  const judged = await judge(step, setting, ending);
  const session = ending.kind === 'overflow' || ending.kind === 'session-lost' ? undefined : heard.session;
  if (session)
    await step.once<KeptSession>('session', () =>
      Promise.resolve({ session, actor: order.turn.actor.key, path: worktree.path }),
    );
  await step.record({
    ...record,
    commit: work?.commit ?? record.commit,
    endedAt: Date.now(),
    ending: judged.ending.kind === 'no-verdict' ? 'no-verdict' : ending.kind,
    reply: judged.reply,
    rejection: judged.rejection,
    usage,
  });
  const resumable = session !== undefined;
  return { step: step.id.number, usage, commit: record.commit, ending: judged.ending, work, resumable };
}

/** Says why no agent was called. */
export async function concludePreempted(
  step: StepContext,
  { record }: Setting,
  preempted: NonNullable<Setting['preempted']>,
): Promise<CallResult> {
  const result = { step: step.id.number, usage: NO_USAGE, commit: record.commit, resumable: false };
  switch (preempted.by) {
    case 'stale-plan':
      return { ...result, ending: { kind: 'stale-plan' } };
    case 'ask': {
      const text = await step.exhibit('question', preempted.question);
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

/** New files are harmless, since nothing that a reader leaves is kept. */
async function voidIfChanged(
  { repository: { commits } }: Site,
  { checkedOut }: Setting,
  tree: string,
  ending: AgentEnding,
): Promise<AgentEnding> {
  if (tree === (await commits.treeOf(checkedOut))) return ending;
  const { files } = await commits.change(
    checkedOut,
    await commits.commit(tree, checkedOut, 'What a read-only role left\n'),
  );
  const changed = files.filter(({ status }) => status !== 'added').map((file) => file.path);
  if (changed.length === 0) return ending;
  return {
    kind: 'no-verdict',
    why: `its role is read-only, and it changed ${changed.slice(0, 5).join(', ')}`,
  };
}

async function judge(step: StepContext, setting: Setting, ending: AgentEnding): Promise<Judged> {
  const { writes } = setting.order;
  switch (ending.kind) {
    case 'replied':
      return takeReply(step, setting, ending.reply);
    case 'no-verdict':
      return noVerdict(ending.why);
    case 'failed':
      if (!writes) return noVerdict(ending.why);
      return setback(step, {
        kind: 'agent',
        summary: `The agent failed: ${oneLine(ending.why)}`,
        detail: `The last session failed:\n\n${fenced(ending.why)}`,
      });
    case 'timeout':
      if (!writes) return noVerdict('it ran out of time');
      return setback(step, {
        kind: 'timeout',
        summary: 'The agent ran out of time',
        detail:
          'The last session ran out of time. Its files are as it left them. Finish what is missing, and run nothing that waits for ever.',
      });
    case 'fault':
      return {
        ending: { kind: 'fault', fault: { ...ending.fault, message: oneLine(ending.fault.message, 600) } },
      };
    case 'overflow':
    case 'session-lost':
      return { ending: { kind: 'session-spent' } };
    case 'capped':
    case 'interrupted':
      return { ending };
  }
}

function noVerdict(why: string): Judged {
  return { ending: { kind: 'no-verdict', why: oneLine(why, 600) } };
}

async function setback(step: StepContext, rejection: Rejection): Promise<Judged> {
  return { ending: { kind: 'setback', setback: await step.setback(rejection) }, rejection };
}
