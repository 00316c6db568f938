import { actorFor } from '../../domain/policy.ts';
import type { Exhibit } from '../../domain/protocol.ts';
import { BOTTOM, climb, isGate, type Setback, spendsAttempt } from '../../domain/repair.ts';
import { count } from '../../domain/text.ts';
import type { Call } from '../../domain/call.ts';
import { type Conclusion, converse } from '../child/converse.ts';
import { withFallback } from '../child/panel.ts';
import { callOn, type Story, workOf } from './in-hand.ts';

/**
 * Prepares the next attempt: the same session with the evidence, then a diagnosis and a fresh start, then a person.
 * Gives the ids of the story's parts if it was split instead.
 */
export async function repair(story: Story, setback: Setback): Promise<string[] | undefined> {
  const { tree } = workOf(story);
  const limits = { attempts: story.policy.attempts, bounces: story.policy.limits.bounces };
  const { ladder, rung } = climb(story.ladder, setback, tree, limits);
  story.ladder = ladder;
  story.failure = setback.evidence;
  if (setback.kind !== 'bounce') story.needs = { of: 'implement', free: !spendsAttempt(setback) };
  if (isVerdictOnTree(setback)) story.turnedDown = { tree, setback, said: story.child.said.at(-1) };

  if (rung === 'fresh-start') await startAfresh(story);
  if (rung !== 'person') return undefined;
  const parts = await split(story, setback);
  if (!parts) await turnToPerson(story, setback);
  return parts;
}

async function startAfresh(story: Story): Promise<void> {
  const { ending } = await tryToHear(story, callOn(story, 'diagnose', { failure: story.failure }));
  // A diagnosis decides nothing, so the story can do without one.
  story.diagnosis = ending.kind === 'ok' ? ending.text : undefined;
  await abandonWork(story);
  story.work = story.session = undefined;
  story.actions = [];
}

async function split(story: Story, setback: Setback): Promise<string[] | undefined> {
  const { child, input, brief, policy } = story;
  const mayBeSplit = brief.divisible && brief.depth < policy.limits.splits;
  if (!mayBeSplit || isGate(setback.kind) || !spendsAttempt(setback)) return undefined;
  const call = callOn(story, 'decompose', { failure: story.failure });
  const { ending, step: reply } = await tryToHear(story, { ...call, work: undefined, breakdown: 'split' });
  if (ending.kind !== 'ok') return undefined;
  const origin = { breakdown: 'split', story: input.story } as const;
  const { seeds } = await child.step('add its parts', (activities, step) =>
    activities.addProposed(step, { reply, origin }),
  );
  if (seeds.length === 0) return undefined;
  await abandonWork(story);
  child.run.tell({ type: 'stories', seeds });
  return seeds.map(({ id }) => id);
}

async function turnToPerson(story: Story, setback: Setback): Promise<void> {
  const { child, input } = story;
  const { kind, summary } = setback;
  const { tree, commit } = workOf(story);
  const evidence: Exhibit | undefined = await child.step('hand over', (activities, step) =>
    activities.handOver(step, { id: input.story, failure: setback.evidence }),
  );
  const again = 'send it back with your words, for fresh attempts';
  const waive =
    kind === 'no-change' ? 'mark it done, since it needs no change' : 'let this commit through that gate';
  const { verb } = await child.askOrHalt({
    kind: isGate(kind) ? 'gate' : 'stuck',
    text: `${child.name} is stuck after ${count(story.attempts, 'attempt')}: ${summary}`,
    evidence,
    commit,
    choices: { answer: again, approve: isGate(kind) ? waive : 'give it fresh attempts' },
  });

  story.turnedDown = undefined;
  if (verb === 'approve' && isGate(kind)) {
    story.waiver = { tree, gates: [...(story.waiver?.tree === tree ? story.waiver.gates : []), kind] };
    story.needs = { of: 'nobody' };
  } else story.ladder = BOTTOM;
}

/** Whether the same tree would meet the same setback again. */
function isVerdictOnTree(setback: Setback): boolean {
  return spendsAttempt(setback) && !['agent', 'timeout', 'hook'].includes(setback.kind);
}

function tryToHear({ child, policy: { cast } }: Story, call: Call): Promise<Conclusion> {
  return converse(child, call, { actors: withFallback(cast, actorFor(cast, call.role)), step: 'planning' });
}

async function abandonWork({ child, input }: Story): Promise<void> {
  await child.step('set the attempt aside', (activities, step) => activities.abandonWork(step, input.story));
}
