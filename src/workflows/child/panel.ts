import type { Answer, Call } from '../../domain/call.ts';
import { type Actor, actorFor, type Cast, troupeFor } from '../../domain/policy.ts';
import type { Setback } from '../../domain/repair.ts';
import type { StoryStep } from '../../domain/view.ts';
import type { Child } from './child.ts';
import { type Conclusion, converse } from './converse.ts';

export interface Verdict {
  /** Absent if the judges, or a person in their place, said yes. */
  setback?: Setback;
  /** The steps that hold the judges' replies. */
  replies: number[];
  /** The step that holds the second agent's reply, if one was asked to confirm. */
  confirmation?: number;
  /** The commit that was judged. */
  commit?: string;
}

/** Has a role's agents judge in parallel. One that gives no verdict is no vote, and too few votes go to a person. */
export async function judge(child: Child, cast: Cast, call: Call, step?: StoryStep): Promise<Verdict> {
  const { members, quorum, confirm } = troupeFor(cast, call.role);
  const hear = (actor: Actor, asked = call): Promise<Conclusion> =>
    converse(child, asked, { actors: withFallback(cast, actor), step });

  for (;;) {
    const opinions = await allOf(members.map((member) => hear(member)));
    const votes = opinions.flatMap(({ ending }) => (isAnswer(ending) ? [ending] : []));
    const replies = opinions.filter(({ ending }) => isAnswer(ending)).map((opinion) => opinion.step);
    const heard = { replies, commit: opinions[0]?.commit };
    const objections = votes.filter(({ kind }) => kind === 'rejected');
    if (votes.length - objections.length >= quorum) return heard;

    if (objections.length > 0) {
      if (!confirm) return { ...heard, setback: setbackOf(call.role, objections) };
      const exhibits = { ...call.exhibits, objections: objections.map(({ text }) => text) };
      const second = await hear(confirm, { ...call, exhibits });
      // Only a verdict dismisses an objection.
      if (!isAnswer(second.ending)) return { ...heard, setback: setbackOf(call.role, objections) };
      const setback = second.ending.kind === 'rejected' ? setbackOf(call.role, [second.ending]) : undefined;
      return { ...heard, setback, confirmation: second.step };
    }
    const silent = opinions.find(({ ending }) => !isAnswer(ending));
    if (await goesOnWithout(child, call, silent)) return heard;
  }
}

/** Has one agent answer. Gives nothing if a person says to go on without an answer. */
export async function consult(
  child: Child,
  cast: Cast,
  call: Call,
  step?: StoryStep,
): Promise<(Answer & { step: number }) | undefined> {
  for (;;) {
    const conclusion = await converse(child, call, {
      actors: withFallback(cast, actorFor(cast, call.role)),
      step,
    });
    if (isAnswer(conclusion.ending)) return { ...conclusion.ending, step: conclusion.step };
    if (await goesOnWithout(child, call, conclusion)) return undefined;
  }
}

export function withFallback({ fallback }: Cast, actor: Actor): Actor[] {
  return fallback && fallback.provider !== actor.provider ? [actor, fallback] : [actor];
}

export function isAnswer(ending: Conclusion['ending']): ending is Answer {
  return ending.kind === 'ok' || ending.kind === 'rejected';
}

export async function goesOnWithout(child: Child, { role }: Call, silent?: Conclusion): Promise<boolean> {
  const ending = silent?.ending;
  const why =
    ending?.kind === 'no-verdict' ? ending.why : ending?.kind === 'setback' ? ending.setback.summary : '';
  const { verb } = await child.askOrHalt({
    kind: 'verdict',
    text: `The ${role} agent gave no verdict on ${child.name}: ${why}`,
    commit: silent?.commit,
    choices: { answer: 'ask it again, with your words', approve: 'go on without its verdict, on your word' },
  });
  if (verb === 'answer') return false;
  child.run.tell({
    type: 'notice',
    kind: 'warning',
    text: `${child.name} went on without a ${role} verdict, on a person's word.`,
  });
  return true;
}

function setbackOf(role: string, objections: Answer[]): Setback {
  return {
    kind: 'judge',
    summary: `${role} said no: ${objections[0]?.summary ?? ''}`,
    evidence: objections.map(({ text }) => text),
    fingerprint: objections.map(({ fingerprint }) => fingerprint).join(),
  };
}

/** Lets every member finish before one's halt ends the workflow. */
async function allOf<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
