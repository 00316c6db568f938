import type { Setback } from '../../domain/repair.ts';
import { consult, judge } from '../child/panel.ts';
import { callOn, needsApproval, type Story } from './in-hand.ts';

/** Gives the story the plan that it needs, as reviewed and approved as it must be. */
export async function plan(story: Story): Promise<void> {
  for (const question of story.brief.questions) {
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
export async function settlePlan(story: Story): Promise<void> {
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

function needsPlan(story: Story): boolean {
  const { steps } = story.policy;
  if (story.brief.risk === 'high' || needsApproval(story, 'plan')) return true;
  return story.brief.risk !== 'low' && (steps.includes('plan') || steps.includes('plan-review'));
}

async function draft(story: Story, objection?: Setback): Promise<void> {
  const call = callOn(story, 'plan', { failure: objection?.evidence });
  const answer = await consult(story.child, story.policy.cast, call, 'planning');
  story.plan = answer && { text: answer.text, paths: answer.paths, changesTests: answer.changesTests };
}

async function review(story: Story): Promise<Setback | undefined> {
  if (story.brief.risk !== 'high' && !story.policy.steps.includes('plan-review')) return undefined;
  const { setback, commit } = await judge(
    story.child,
    story.policy.cast,
    callOn(story, 'plan-review'),
    'planning',
  );
  story.plan &&= { ...story.plan, approvedOn: setback ? undefined : commit };
  return setback;
}

async function approvedByPerson({ child, plan }: Story, objection?: Setback): Promise<boolean> {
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
