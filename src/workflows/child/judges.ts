import type { Call } from '../../domain/agent-call.ts';
import type { CallEnding, CallResult, WorkflowKind } from '../../domain/call-result.ts';
import type { RejectionSummary } from '../../domain/repair-policy.ts';
import type { StoryStep } from '../../domain/run-view.ts';
import { type AgentRef, panelFor, type RoleAgents } from '../../domain/workflow-policy.ts';
import { callUntilDone, type FinalKind } from './agent-calls.ts';
import type { Child } from './child.ts';

export interface PanelVerdict {
  /** Absent if the judges, or a person in their place, said yes. */
  setback?: RejectionSummary;
  /** The steps that hold the judges' replies. */
  replies: number[];
  /** The step that holds the second agent's reply, if one was asked to confirm. */
  confirmation?: number;
  /** The commit that was judged. */
  commit?: string;
}

/** Tries a member's yes, and gives the result that counts. `callAgain` asks the same member. */
export type VerdictTrial = (
  result: CallResult<FinalKind>,
  callAgain: (call: Call) => Promise<CallResult<FinalKind>>,
) => Promise<CallResult<FinalKind>>;

/** Has a role's agents judge in parallel. One that gives no verdict is no vote, and too few votes go to a person. */
export async function askJudges(
  child: Child,
  agents: RoleAgents,
  call: Call,
  step?: StoryStep,
  trial?: VerdictTrial,
): Promise<PanelVerdict> {
  const { members, quorum, confirm } = panelFor(agents, call.role);
  if (members.length > 1) child.run.useSignalsOnly();
  const callMember = (agent: AgentRef, asked = call): Promise<CallResult<FinalKind>> =>
    callUntilDone(child, asked, { agents, agent, step });
  const voteOf = (agent: AgentRef): Promise<CallResult<FinalKind>> =>
    trial
      ? callMember(agent).then((result) => trial(result, (again) => callMember(agent, again)))
      : callMember(agent);

  for (;;) {
    const results = await allOf(members.map(voteOf));
    const blocked = results.map(blockOf).find(Boolean);
    if (blocked) return { setback: blocked, replies: [] };
    const votes = results.flatMap(({ ending }) => (isAnswer(ending) ? [ending] : []));
    const replies = results.filter(({ ending }) => isAnswer(ending)).map((result) => result.step);
    const verdict = { replies, commit: results[0]?.commit };
    const objections = votes.filter(({ kind }) => kind === 'rejected');
    if (votes.length - objections.length >= quorum) return verdict;

    let confirmation: number | undefined;
    if (objections.length > 0) {
      const setback = await setbackOf(child, call.role, objections);
      if (!confirm) return { ...verdict, setback };
      const second = await callMember(confirm, {
        ...call,
        exhibits: { ...call.exhibits, objections: setback.evidence },
      });
      // Only a verdict dismisses an objection.
      if (!isAnswer(second.ending)) return { ...verdict, setback };
      confirmation = second.step;
      if (second.ending.kind === 'rejected')
        return { ...verdict, confirmation, setback: await setbackOf(child, call.role, [second.ending]) };
      // A member whose objection is dismissed counts as a yes. One that was silent still does not.
      if (votes.length >= quorum) return { ...verdict, confirmation };
    }
    const silent = results.find(({ ending }) => !isAnswer(ending));
    if (await goesOnWithout(child, call, silent)) return { ...verdict, confirmation };
  }
}

/** Has one agent answer. Gives nothing if a person says to go on without an answer. */
export async function askAgent(
  child: Child,
  agents: RoleAgents,
  call: Call,
  step?: StoryStep,
): Promise<(CallEnding<'ok' | 'rejected'> & { step: number }) | undefined> {
  for (;;) {
    const result = await callUntilDone(child, call, { agents, step });
    if (isAnswer(result.ending)) return { ...result.ending, step: result.step };
    if (await goesOnWithout(child, call, result)) return undefined;
  }
}

function isAnswer(ending: CallEnding<WorkflowKind>): ending is CallEnding<'ok' | 'rejected'> {
  return ending.kind === 'ok' || ending.kind === 'rejected';
}

export async function goesOnWithout(
  child: Child,
  { role }: Call,
  silent?: CallResult<FinalKind>,
): Promise<boolean> {
  const ending = silent?.ending;
  const why =
    ending?.kind === 'no-verdict' ? ending.why : ending?.kind === 'setback' ? ending.setback.summary : '';
  const { verb } = await child.askOrHalt({
    kind: 'verdict',
    text: `The ${role} agent gave no verdict on ${child.name}: ${why}`,
    evidence: ending?.kind === 'setback' ? ending.setback.evidence[0] : undefined,
    commit: silent?.commit,
    choices: { answer: 'ask it again, with your words', approve: 'go on without its verdict, on your word' },
  });
  if (verb === 'answer') return false;
  child.run.warn(`${child.name} went on without a ${role} verdict, on a person's word.`);
  return true;
}

/** A red probe, or a `before-agent` hook that refuses to have work judged, sends it back however the others vote. */
function blockOf({ ending }: CallResult<FinalKind>): RejectionSummary | undefined {
  return ending.kind === 'setback' ? ending.setback : undefined;
}

async function setbackOf(
  child: Child,
  role: string,
  objections: CallEnding<'ok' | 'rejected'>[],
): Promise<RejectionSummary> {
  const texts = objections.map(({ text }) => text);
  const evidence =
    texts.length > 1 ? [await child.step('merge the objections').mergeObjections(texts)] : texts;
  return {
    kind: 'judge',
    summary: `${role} said no: ${objections[0]?.summary ?? ''}`,
    evidence,
    fingerprint: objections.map(({ fingerprint }) => fingerprint).join(),
  };
}

/** Lets every member finish before one's halt ends the workflow. */
async function allOf<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
