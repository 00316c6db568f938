import type { Call } from '../../domain/agent-call.ts';
import type { CallResult } from '../../domain/call-result.ts';
import { isGate } from '../../domain/evidence.ts';
import {
  chooseRepair,
  NO_REPAIRS,
  type RejectionSummary,
  spendsAttempt,
} from '../../domain/repair-policy.ts';
import { count } from '../../domain/text.ts';
import { callUntilDone, type FinalKind } from '../child/agent-calls.ts';
import { excuseTests } from './excuse-tests.ts';
import { storyCall, type StoryContext, workOf } from './state.ts';

/**
 * Prepares the next attempt: the same session with the evidence, then a diagnosis and a fresh start, then a person.
 * About tests, a fresh planner is asked before the person.
 * Gives the ids of the story's parts if it was split instead.
 */
export async function repair(story: StoryContext, setback: RejectionSummary): Promise<string[] | undefined> {
  const { tree } = workOf(story);
  const limits = { attempts: story.policy.attempts, bounces: story.policy.limits.bounces };
  const { repairs, repair: next } = chooseRepair(story.repairs, setback, tree, limits);
  story.repairs = repairs;
  story.failure = setback.evidence;
  if (setback.kind !== 'bounce') story.needs = { of: 'implement', free: !spendsAttempt(setback) };
  if (isVerdictOnTree(setback)) story.turnedDown = { tree, setback, said: story.child.said.at(-1) };

  if (next === 'fresh-start') await startAfresh(story);
  if (next !== 'person' || (await excuseTests(story, setback))) return undefined;
  const parts = await split(story, setback);
  if (!parts) await askPerson(story, setback);
  return parts;
}

async function startAfresh(story: StoryContext): Promise<void> {
  const { ending } = await callReadOnly(story, storyCall(story, 'diagnose', { failure: story.failure }));
  // A diagnosis decides nothing, so the story can do without one.
  story.diagnosis = ending.kind === 'ok' ? ending.text : undefined;
  await abandonWork(story);
  story.work = story.session = undefined;
  story.actions = [];
}

async function split(story: StoryContext, setback: RejectionSummary): Promise<string[] | undefined> {
  const { child, input, info, policy } = story;
  const mayBeSplit = info.divisible && info.depth < policy.limits.splits;
  if (!mayBeSplit || isGate(setback.kind) || !spendsAttempt(setback)) return undefined;
  const call = storyCall(story, 'decompose', { failure: story.failure });
  const { ending, step: reply } = await callReadOnly(story, { ...call, work: undefined, breakdown: 'split' });
  if (ending.kind !== 'ok') return undefined;
  const origin = { breakdown: 'split', story: input.story } as const;
  const { seeds } = await child.step('add its parts').addProposed({ reply, origin });
  if (seeds.length === 0) return undefined;
  await abandonWork(story);
  child.run.tell({ type: 'stories', seeds });
  return seeds.map(({ id }) => id);
}

async function askPerson(story: StoryContext, setback: RejectionSummary): Promise<void> {
  const { child, input } = story;
  const { kind, gate, summary } = setback;
  const { tree, commit } = workOf(story);
  const evidence = await child.step('hand over').handOver({ id: input.story, failure: setback.evidence });
  const again = 'send it back with your words, for fresh attempts';
  const waive =
    kind === 'no-change'
      ? 'mark it done, since it needs no change'
      : gate
        ? 'let this commit through with these findings'
        : 'let this commit through that gate';
  const { verb } = await child.askOrHalt({
    kind: isGate(kind) ? 'gate' : 'stuck',
    text: `${child.name} is stuck after ${count(story.attempts, 'attempt')}: ${summary}`,
    evidence,
    commit,
    choices: { answer: again, approve: isGate(kind) ? waive : 'give it fresh attempts' },
  });

  story.turnedDown = undefined;
  if (verb === 'approve' && isGate(kind)) {
    story.waiver = {
      tree,
      gates: [...(story.waiver?.tree === tree ? story.waiver.gates : []), gate ?? kind],
    };
    story.needs = { of: 'nobody' };
    child.remember([`The person let the work through, although a gate had found this: ${summary}`]);
  } else story.repairs = NO_REPAIRS;
}

/** Whether the same tree would meet the same setback again. */
function isVerdictOnTree(setback: RejectionSummary): boolean {
  return spendsAttempt(setback) && !['agent', 'timeout', 'hook'].includes(setback.kind);
}

function callReadOnly({ child, policy }: StoryContext, call: Call): Promise<CallResult<FinalKind>> {
  return callUntilDone(child, call, { agents: policy.cast, step: 'planning' });
}

async function abandonWork({ child, input }: StoryContext): Promise<void> {
  await child.step('set the attempt aside').abandonWork(input.story);
}
