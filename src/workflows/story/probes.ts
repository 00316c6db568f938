import { patched } from '@temporalio/workflow';
import type { Call } from '../../domain/agent-call.ts';
import type { RejectionSummary } from '../../domain/repair-policy.ts';
import type { VerdictTrial } from '../child/judges.ts';
import { type StoryContext, subjectOf } from './state.ts';

/** QA's yes counts once its probes have passed. A probe can be wrong, so QA sees a red one first, and may mend it once. */
export function probing(story: StoryContext, call: Call): VerdictTrial {
  const probe = (replies: number[]): Promise<RejectionSummary | undefined> =>
    story.child.step("QA's probes").probeStory({ ...subjectOf(story), replies });

  return async (first, callAgain) => {
    if (first.ending.kind !== 'ok' || !first.ending.hasProbes || !patched('probes')) return first;
    const red = await probe([first.step]);
    if (!red) return first;
    const resume = first.resumable ? first.step : undefined;
    const second = await callAgain({
      ...call,
      resume,
      exhibits: { ...call.exhibits, redProbes: red.evidence },
    });
    const { ending } = second;
    const setback = ending.kind === 'ok' ? await probe([first.step, second.step]) : red;
    if (!setback) return second;
    story.seenProbes = [...story.seenProbes, ...setback.evidence].slice(-3);
    // QA's own no goes back with the probe that led to it.
    const reasons = ending.kind === 'rejected' ? [ending.text] : [];
    const evidence = [...reasons, ...setback.evidence];
    return { ...second, ending: { kind: 'setback', setback: { ...setback, evidence } } };
  };
}
