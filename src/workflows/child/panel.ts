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
    const blocked = opinions.map(blockOf).find(Boolean);
    if (blocked) return { setback: blocked, replies: [] };
    const votes = opinions.flatMap(({ ending }) => (isAnswer(ending) ? [ending] : []));
    const replies = opinions.filter(({ ending }) => isAnswer(ending)).map((opinion) => opinion.step);
    const heard = { replies, commit: opinions[0]?.commit };
    const objections = votes.filter(({ kind }) => kind === 'rejected');
    if (votes.length - objections.length >= quorum) return heard;

    let confirmation: number | undefined;
    if (objections.length > 0) {
      const setback = await setbackOf(child, call.role, objections);
      if (!confirm) return { ...heard, setback };
      const second = await hear(confirm, {
        ...call,
        exhibits: { ...call.exhibits, objections: setback.evidence },
      });
      // Only a verdict dismisses an objection.
      if (!isAnswer(second.ending)) return { ...heard, setback };
      confirmation = second.step;
      if (second.ending.kind === 'rejected')
        return { ...heard, confirmation, setback: await setbackOf(child, call.role, [second.ending]) };
      // A member whose objection is dismissed counts as a yes. One that was silent still does not.
      if (votes.length >= quorum) return { ...heard, confirmation };
    }
    const silent = opinions.find(({ ending }) => !isAnswer(ending));
    if (await goesOnWithout(child, call, silent)) return { ...heard, confirmation };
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

function isAnswer(ending: Conclusion['ending']): ending is Answer {
  return ending.kind === 'ok' || ending.kind === 'rejected';
}

export async function goesOnWithout(child: Child, { role }: Call, silent?: Conclusion): Promise<boolean> {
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
  child.run.tell({
    type: 'notice',
    kind: 'warning',
    text: `${child.name} went on without a ${role} verdict, on a person's word.`,
  });
  return true;
}

/** A `before-agent` hook that refuses to have work judged sends it back, as a judge's no would. */
function blockOf({ ending }: Conclusion): Setback | undefined {
  return ending.kind === 'setback' && ending.setback.kind === 'hook' ? ending.setback : undefined;
}

async function setbackOf(child: Child, role: string, objections: Answer[]): Promise<Setback> {
  const texts = objections.map(({ text }) => text);
  const evidence =
    texts.length > 1
      ? [
          await child.step('merge the objections', (activities, step) =>
            activities.mergeObjections(step, texts),
          ),
        ]
      : texts;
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
