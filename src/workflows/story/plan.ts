import type { PlanApproval } from '../../domain/agent-call.ts';
import type { RejectionSummary } from '../../domain/repair-policy.ts';
import type { ChildOutcome } from '../../domain/workflow-messages.ts';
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
  const passed = story.plan?.passed;
  if (passed && approvalsDue(story).every((approval) => passed.includes(approval))) {
    if (story.input.occasion !== 'plan') story.child.run.tell({ type: 'step', step: 'implementing' });
    return;
  }
  if (!story.plan) await draft(story);
  await settlePlan(story);
}

/** Plans the story before its turn, and keeps the plan for whichever run implements it. */
export async function planAhead(story: StoryContext): Promise<ChildOutcome> {
  await plan(story);
  const { child, input } = story;
  if (story.plan && !story.work) {
    const made = { id: input.story, tip: input.tip, plan: story.plan, passed: approvalsDue(story) };
    await child.step('keep the plan').keepPlan(made);
  }
  return { kind: 'planned' };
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
  const { occasion } = story.input;
  if (occasion === 'revise') return false;
  if (occasion === 'plan' || story.info.risk === 'high' || needsApproval(story, 'plan')) return true;
  return story.info.risk !== 'low' && (steps.includes('plan') || steps.includes('plan-review'));
}

function needsReview({ info, policy }: StoryContext): boolean {
  return info.risk === 'high' || policy.steps.includes('plan-review');
}

function approvalsDue(story: StoryContext): PlanApproval[] {
  const due = [needsReview(story) && 'reviewer', needsApproval(story, 'plan') && 'person'] as const;
  return due.filter((approval) => approval !== false);
}

async function draft(story: StoryContext, objection?: RejectionSummary): Promise<void> {
  const call = storyCall(story, 'plan', { failure: objection?.evidence });
  const answer = await askAgent(story.child, story.policy.cast, call, 'planning');
  story.plan = answer && { text: answer.text, paths: answer.paths, changesTests: answer.changesTests };
}

async function review(story: StoryContext): Promise<RejectionSummary | undefined> {
  if (!needsReview(story)) return undefined;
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
