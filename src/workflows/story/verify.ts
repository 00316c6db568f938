import type { RejectionSummary } from '../../domain/repair-policy.ts';
import { askJudges } from '../child/judges.ts';
import { probing } from './probes.ts';
import { giveUpWorktree, needsApproval, storyCall, type StoryContext, subjectOf, workOf } from './state.ts';

/** The gates and the checks, run by Tidemill in a worktree that no agent has touched. */
export async function check(story: StoryContext): Promise<RejectionSummary | undefined> {
  const { child, plan, turnedDown, waiver, beforeConflict } = story;
  const work = workOf(story);
  if (turnedDown?.tree === work.tree && turnedDown.said === child.said.at(-1)) return turnedDown.setback;

  child.run.tell({ type: 'step', step: 'checking' });
  child.show('checking');
  const subject = subjectOf(story);
  const waived = waiver?.tree === work.tree ? waiver.gates : [];
  const request = {
    ...subject,
    changesTests: [...(plan?.changesTests ?? []), ...story.excused],
    waived,
    beforeConflict,
  };
  const { setback, proof } = await child.step(`checks, attempt ${subject.attempt}`).proveStory(request);
  story.proof = proof;
  return setback;
}

/** Fresh agents: the judging stages, QA, and a code review for a story of high risk. */
export async function judge(story: StoryContext): Promise<RejectionSummary | undefined> {
  const { child, policy, info, proof } = story;
  const roles = [
    ...policy.stages.filter(({ kind }) => kind === 'judge').map(({ name }) => name),
    ...(policy.steps.includes('qa') ? ['qa'] : []),
    ...(info.risk === 'high' ? ['review'] : []),
  ];
  // A person has vouched for a story that needs no change, so there is nothing for an agent to judge.
  if (workOf(story).empty && story.input.occasion !== 'parts-landed') return undefined;
  for (const role of roles) {
    const call = storyCall(story, role, {
      proof: proof === undefined ? [] : [proof],
      seenProbes: story.seenProbes,
    });
    const trial = role === 'qa' ? probing(story, call) : undefined;
    const { setback } = await askJudges(child, policy.cast, call, 'judging', trial);
    if (setback) return setback;
  }
  return undefined;
}

/** The last approvals before the merge: the user's hook, then a person where one is wanted. */
export async function approve(story: StoryContext): Promise<RejectionSummary | undefined> {
  const { child, input, policy } = story;
  const subject = subjectOf(story);
  const hook = policy.hasMergeHook ? await child.step('before-merge hook').runMergeHook(subject) : undefined;
  if (hook?.kind === 'blocked') return hook.setback;
  if (hook?.kind === 'ask') {
    const setback = await askToMerge(story, 'hook', hook.question);
    if (setback) return setback;
  }
  return needsApproval(story, 'merge') ? askToMerge(story, 'merge', `Merge ${input.story}?`) : undefined;
}

async function askToMerge(
  story: StoryContext,
  kind: 'hook' | 'merge',
  text: string,
): Promise<RejectionSummary | undefined> {
  const { child, input, proof } = story;
  const work = workOf(story);
  const evidence = await child.step('show the change').exhibitWork({ id: input.story, work, proof });
  await giveUpWorktree(story);
  const choices = { approve: 'merge this commit', reject: 'send it back to the agent, with your reason' };
  const decision = await child.ask({ kind, text, evidence, commit: work.commit, choices });
  if (decision.verb === 'approve') return undefined;
  if (!decision.text) child.remember(['The person rejected the finished work, and gave no reason.']);
  return {
    kind: 'person',
    summary: `Rejected by a person: ${decision.text ?? 'no reason given'}`,
    evidence: [],
  };
}
