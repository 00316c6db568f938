import { CancellationScope } from '@temporalio/workflow';
import type { Call, WorkSnapshot } from '../../domain/agent-call.ts';
import type { CallEnding, CallResult } from '../../domain/call-result.ts';
import type { RejectionSummary } from '../../domain/repair-policy.ts';
import type { StoryStep } from '../../domain/run-view.ts';
import { NO_USAGE } from '../../domain/usage.ts';
import { agentFor, type AgentRef, type RoleAgents } from '../../domain/workflow-policy.ts';
import { faultDetailsOf } from '../activities.ts';
import type { Child } from './child.ts';

interface TurnOptions {
  agents: RoleAgents;
  /** Who is to make the call, if not the role's own agent. */
  agent?: AgentRef;
  step?: StoryStep;
  /** The paths that a writing call needs to itself. */
  claim?: string[];
  /** Counts as an attempt from its first turn on. */
  isAttempt?: boolean;
}

/** The endings that another call would not change. */
export type FinalKind = 'ok' | 'rejected' | 'no-verdict' | 'setback' | 'stale-plan';

const MOST_REMINDERS = 2;
const MOST_INTERRUPTIONS = 5;
const MOST_BLOCKS = 3;
const CUT_SHORT = 'Your last session was cut short through no fault of yours. Go on from what is there.';

/**
 * Has an agent do one thing, in as many calls as that takes. Outages, reboots, hooks, questions and unusable
 * replies are dealt with here, so that none of them reaches the story or spends its attempts.
 */
export async function callUntilDone(
  child: Child,
  first: Call,
  options: TurnOptions,
): Promise<CallResult<FinalKind>> {
  let call = first;
  let work: WorkSnapshot | undefined;
  let [reminders, interruptions, blocks] = [0, 0, 0];
  for (let isAttempt = options.isAttempt; ; isAttempt = false) {
    const { ending, guided, ...result } = await takeTurn(child, call, { ...options, isAttempt });
    work = result.work ?? work;
    call = { ...call, work: work ?? call.work, resume: result.resumable ? result.step : call.resume };

    switch (ending.kind) {
      case 'fault':
      case 'capped':
        // The run holds back the next turn until the provider or the budget allows it.
        call.reminder = result.resumable ? CUT_SHORT : call.reminder;
        break;
      case 'interrupted':
      case 'session-spent':
        call = {
          ...call,
          reminder: CUT_SHORT,
          resume: ending.kind === 'interrupted' ? call.resume : undefined,
        };
        if (!guided && ++interruptions % MOST_INTERRUPTIONS === 0) {
          const trouble =
            ending.kind === 'interrupted' ? 'is killed before it finishes' : 'runs out of context';
          await child.askToFix(`The agent for ${child.name} (${call.role}) ${trouble}, again and again.`);
        }
        break;
      case 'question':
        await askFor(child, ending);
        call.hookSettled ||= ending.from === 'hook';
        break;
      case 'omissions':
        call = { ...call, reminder: ending.note, inPlace: true };
        break;
      case 'no-verdict':
        if (reminders++ === MOST_REMINDERS) return { ...result, work, ending };
        // A judge starts afresh, since its session may have seen files that it had changed.
        call = {
          ...call,
          reminder: `Your last reply could not be used: ${ending.why}`,
          resume: call.writes ? call.resume : undefined,
        };
        break;
      case 'setback':
        if (ending.setback.kind !== 'hook' || isAboutFinishedWork(call)) return { ...result, work, ending };
        call.exhibits = { ...call.exhibits, heldBack: ending.setback.evidence };
        if (++blocks % MOST_BLOCKS === 0) await askToUnblock(child, call, ending.setback);
        break;
      default:
        return { ...result, work, ending };
    }
  }
}

/** One call, between the run's "go" and the report of what it used. */
function takeTurn(child: Child, call: Call, options: TurnOptions): Promise<CallResult & { guided: boolean }> {
  const { role, repository, writes, attempt } = call;
  const { agents, agent = agentFor(agents, role), step: storyStep, claim } = options;
  const what = call.subject.kind === 'story' && attempt > 0 ? `${role}, attempt ${attempt}` : role;
  // A step that fails after its call is taken again, and gives the same usage again.
  let reported = NO_USAGE;
  return child.takeStep(what, async (activities, step) => {
    const want = {
      kind: 'turn',
      role,
      actors: withFallback(agents, agent),
      repository,
      step: storyStep,
      claim: writes ? claim : undefined,
      isAttempt: options.isAttempt && step.tries === 0,
      host: child.machine?.name,
    } as const;
    const { id, guidance, ...turn } = await child.run.request<'turn'>(want);
    child.show(storyStep ?? role);
    child.remember(guidance);

    let guided = false;
    const interrupt = (): void => {
      guided = true;
      // If this fails, the call runs to its end and the next one gets the guidance.
      activities.interruptCall(step).catch(() => undefined);
    };
    child.run.interrupters.add(interrupt);
    let result: CallResult | undefined;
    let used = reported;
    try {
      result = await activities.callAgent(step, { ...call, turn, said: child.said });
      for (const text of result.warnings ?? []) child.run.warn(text);
      used = result.usage;
      return { ...result, guided };
    } catch (error) {
      used = faultDetailsOf(error).usage ?? used;
      throw error;
    } finally {
      child.run.interrupters.delete(interrupt);
      const fault = result?.ending.kind === 'fault' ? result.ending.fault : undefined;
      // A cancelled call keeps its slot and its share of the budget until the workflow ends and says what it used.
      if (result ?? !CancellationScope.current().consideredCancelled)
        child.run.tell({ type: 'spent', turn: id, usage: reported.calls > 0 ? NO_USAGE : used, fault });
      reported = used;
    }
  });
}

/** In order of preference: the run picks the first that is not paused. */
function withFallback({ fallback }: RoleAgents, agent: AgentRef): AgentRef[] {
  return fallback && fallback.key !== agent.key ? [agent, fallback] : [agent];
}

async function askFor(child: Child, ending: CallEnding<'question'>): Promise<void> {
  const { from, question, text, options, recommended } = ending;
  const leave = recommended ? 'take the recommended answer' : 'say yes, or leave it to the agent';
  const choices = {
    answer: `pass your answer${options ? ", or an option's number," : ''} to the agent`,
    approve: from === 'agent' ? leave : 'let the call go ahead',
  };
  const decision = await child.askOrHalt({
    kind: from === 'agent' ? 'question' : 'hook',
    text: question,
    evidence: text,
    choices,
    options,
    recommended,
  });
  if (from === 'agent' && !decision.text)
    child.remember([`Asked: ${question}\nThe person approved: go ahead as you think best.`]);
}

/** Only such a call has work that a hook can send back for repair. */
function isAboutFinishedWork({ subject, writes, work }: Call): boolean {
  return subject.kind === 'story' && !writes && work !== undefined;
}

async function askToUnblock(
  child: Child,
  { role }: Call,
  { summary, evidence }: RejectionSummary,
): Promise<void> {
  const again = 'try again, once the hook will let it through';
  await child.askOrHalt({
    kind: 'hook',
    text: `${summary}, and holds back the ${role} call of ${child.name}.`,
    evidence: evidence[0],
    choices: { approve: again, answer: again },
  });
}
