import { type CheckResult, passed } from '../../domain/evidence.ts';
import { bullets, fenced, oneLine } from '../../domain/text.ts';
import type { EvidenceFile } from '../../domain/workflow-messages.ts';
import { goalOf, storiesOfGoal } from '../goal-backlog.ts';
import { plainCheck, RepositoryStep, type StepContext } from '../step.ts';

/** How a goal stands on one commit. */
export interface GoalStatus {
  /** Whether `--until` passes, if there is one. */
  met?: boolean;
  /** The metric, signed so that higher is better. */
  score?: number;
  /** Whether the goal has stories already, from this run or an earlier one. */
  planned: boolean;
  /** For the planner. */
  material: EvidenceFile;
  /** For the user. */
  note: string;
}

/** Digits at the end of a word, as in `utf8` or `score2.txt`, are no number. */
const NUMBER = /(?:(?<!\w)-)?(?<![\w.])\d*\.?\d+(?:e[+-]?\d+)?/gi;

export async function measureGoal(
  context: StepContext,
  { wave, tip }: { wave: string; tip: string },
): Promise<GoalStatus> {
  const { run } = context;
  const goal = goalOf(run);
  const step = context.in(await run.repository());
  const until = await measure(step, 'until', goal.until, tip);
  const metric = await measure(step, 'metric', goal.metric?.run, tip);
  const checks = [until, metric].filter((result) => result !== undefined);
  await step.recordProof({ of: 'goal', wave, base: step.repo.baseCommit, commit: tip, checks });

  const value = metric && numberIn(metric);
  const stories = await storiesOfGoal(run);
  const listing = stories.map(
    ({ id, title, status }) => `${id}: ${title} (${status.state === 'done' ? 'landed' : 'did not land'})`,
  );
  const material = [
    stories.length > 0 && `Planned so far:\n\n${bullets(listing)}`,
    until &&
      `The goal is met when \`${until.command}\` passes. Its verdict is now "${until.verdict}":\n\n${fenced(until.output)}`,
    metric &&
      `\`${metric.command}\` measures the goal, and ${goal.metric?.better ?? ''} is better. Now it gives:\n\n${fenced(metric.output)}`,
  ];
  const note = [
    until && `The goal is ${passed(until) ? 'met' : 'not met yet'}.`,
    metric && `The metric stands at ${String(value)}.`,
  ];
  return {
    met: until && passed(until),
    score: value !== undefined && goal.metric?.better === 'lower' ? -value : value,
    planned: stories.length > 0,
    material: await step.writeEvidence('standing', material.filter(Boolean).join('\n\n')),
    note: note.filter(Boolean).join(' '),
  };
}

async function measure(
  step: RepositoryStep,
  name: string,
  command: string | undefined,
  commit: string,
): Promise<CheckResult | undefined> {
  if (command === undefined) return undefined;
  const { settings, baseCommit: base } = step.repo;
  const check = { ...plainCheck(command, settings.timeouts.check), purpose: `--${name}`, uncached: true };
  const [result] = await step.check(name, { lane: 'story', commit, base, checks: [check] });
  return result;
}

function numberIn({ command, output, verdict }: CheckResult): number {
  // What a command that did not finish has printed, such as the line of its error, is no measurement.
  const isCutShort = verdict === 'timeout' || verdict === 'cannot-start';
  const numbers = output.replace(/(?<=\d),(?=\d{3}\b)/g, '').match(NUMBER);
  if (isCutShort || !numbers) throw new Error(`The metric \`${command}\` gave no number: ${oneLine(output)}`);
  return Number(numbers.at(-1));
}
