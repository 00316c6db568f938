import type { RejectionSummary } from '../../domain/repair-policy.ts';
import { askAgent, askJudges } from '../child/judges.ts';
import { needsApproval, storyCall, type StoryContext } from './state.ts';

/** Gives the story the plan that it needs, as reviewed and approved as it must be. */
export async function plan(story: StoryContext): Promise<void> {
  for (const question of story.info.questions) {
    await story.child.askOrHalt({
      kind: 'question',
      text: question,
      choices: { answer: 'pass your answer to the agent' },
    });
  }
  const isUnderWay = story.work !== undefined && (story.plan !== undefined || story.needs.of !== 'implement');
  if (isUnderWay || !needsPlan(story)) return;
  if (!story.plan) await draft(story);
  await settlePlan(story);
}

/** Reworks the plan until its reviewer and a person accept it, as far as they have a say. */
export async function settlePlan(story: StoryContext): Promise<void> {
  for (let reworks = 0; story.plan; reworks++) {
    const objection = await review(story);
    const outOfRounds = objection !== undefined && reworks >= story.policy.limits.planRounds;
    if (outOfRounds || (!objection && needsApproval(story, 'plan'))) {
      if (await approvedByPerson(story, objection)) return;
      reworks = -1;
    } else if (!objection) return;
    await draft(story, objection);
  }
}

function needsPlan(story: StoryContext): boolean {
  const { steps } = story.policy;
  if (story.info.risk === 'high' || needsApproval(story, 'plan')) return true;
  return story.info.risk !== 'low' && (steps.includes('plan') || steps.includes('plan-review'));
}

async function draft(story: StoryContext, objection?: RejectionSummary): Promise<void> {
  const call = storyCall(story, 'plan', { failure: objection?.evidence });
  const answer = await askAgent(story.child, story.policy.cast, call, 'planning');
  story.plan = answer && { text: answer.text, paths: answer.paths, changesTests: answer.changesTests };
}

async function review(story: StoryContext): Promise<RejectionSummary | undefined> {
  if (story.info.risk !== 'high' && !story.policy.steps.includes('plan-review')) return undefined;
  const call = storyCall(story, 'plan-review');
  const { setback, commit } = await askJudges(story.child, story.policy.cast, call, 'planning');
  story.plan &&= { ...story.plan, approvedOn: setback ? undefined : commit };
  return setback;
}

async function approvedByPerson(
  { child, plan }: StoryContext,
  objection?: RejectionSummary,
): Promise<boolean> {
  const { verb } = await child.ask({
    kind: 'plan',
    text: objection
      ? `Go on with the plan for ${child.name}, although ${objection.summary}`
      : `Approve the plan for ${child.name}?`,
    evidence: plan?.text,
    choices: { approve: 'implement this plan', reject: 'have it planned again, with your reason' },
  });
  return verb === 'approve';
}
