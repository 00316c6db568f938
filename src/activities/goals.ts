import path from 'node:path';
import { renderBacklog } from '../backlog/index.ts';
import { type CheckResult, passed } from '../domain/evidence.ts';
import type { Exhibit } from '../domain/protocol.ts';
import type { Rules } from '../domain/rules.ts';
import type { FiledStory } from '../domain/story.ts';
import { fenced, oneLine } from '../domain/text.ts';
import { digest, writeAtomically } from '../home/files.ts';
import { storyKey } from '../records/reviewed.ts';
import type { Site } from '../site/site.ts';
import { bullets } from './calls/prompt.ts';
import type { StepContext } from './step.ts';
import type { RunFiles } from './workspace.ts';

/** How a goal stands on one commit. */
export interface Standing {
  /** Whether `--until` passes, if there is one. */
  met?: boolean;
  /** The metric, signed so that higher is better. */
  score?: number;
  /** Whether the goal has stories already. */
  planned: boolean;
  /** For the planner. */
  material: Exhibit;
  note?: string;
}

export async function measureGoal(
  step: StepContext,
  { wave, tip }: { wave: string; tip: string },
): Promise<Standing> {
  const { run } = step;
  const { task } = run.rules;
  if (task.kind !== 'goal') throw new Error('This run has no goal');
  const site = await run.site();
  const until = await measure(step, site, 'until', task.until, tip);
  const metric = await measure(step, site, 'metric', task.metric?.run, tip);
  const checks = [until, metric].filter((result) => result !== undefined);
  await step.recordProof({
    of: 'goal',
    wave,
    repository: site.name,
    base: site.baseCommit,
    commit: tip,
    checks,
  });

  const value = metric && numberIn(metric);
  const stories = await storiesOfGoal(run);
  const landed = new Set(
    (await site.repository.branch.landed(tip, site.baseCommit))
      .filter(({ reverted }) => !reverted)
      .map(storyKey),
  );
  const material = [
    stories.length > 0 &&
      `Planned so far:\n\n${bullets(stories.map((story) => `${story.id}: ${story.title} (${landed.has(storyKey(story)) ? 'landed' : 'did not land'})`))}`,
    until && `The goal is met when \`${until.command}\` passes. Now it gives:\n\n${fenced(until.output)}`,
    metric &&
      `\`${metric.command}\` measures the goal, and ${task.metric?.better ?? ''} is better. Now it gives:\n\n${fenced(metric.output)}`,
  ];
  return {
    met: until && passed(until),
    score: value === undefined ? undefined : task.metric?.better === 'lower' ? -value : value,
    planned: stories.length > 0,
    material: await step.exhibit('standing', material.filter(Boolean).join('\n\n')),
    note: value === undefined ? undefined : `The metric stands at ${value}.`,
  };
}

/** What the trailers of a goal's stories name as their backlog, which is also its path in the records. */
export function backlogOfGoal({ task }: Rules): string {
  return `goals/${digest(task.kind === 'goal' ? task.goal : '', 8)}.md`;
}

/** Writes the goal's stories as a backlog that `tidemill run FILE` takes, and gives its path. */
export async function keepGoalBacklog(run: RunFiles, landed: string[]): Promise<string> {
  const { task } = run.rules;
  const stories = await storiesOfGoal(run);
  const ids = new Set(stories.map(({ id }) => id));
  const text = renderBacklog(
    task.kind === 'goal' ? oneLine(task.goal) : 'Goal',
    stories.map((story) => ({
      ...story,
      dependsOn: story.dependsOn.filter((id) => ids.has(id)),
      status: { state: landed.includes(story.id) ? 'done' : 'open' },
    })),
  );
  const file = path.join(run.folder, 'goal.md');
  await writeAtomically(file, text);
  await (await run.records()).update(backlogOfGoal(run.rules), "Keep a goal's backlog", () => text);
  return file;
}

export async function storiesOfGoal(run: RunFiles): Promise<FiledStory[]> {
  const stories = (await run.addedStories()).filter(({ backlog }) => backlog === backlogOfGoal(run.rules));
  return stories.sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
}

async function measure(
  step: StepContext,
  site: Site,
  name: string,
  command: string | undefined,
  commit: string,
): Promise<CheckResult | undefined> {
  if (command === undefined) return undefined;
  const check = {
    run: command,
    purpose: `--${name}`,
    uncached: true,
    timeout: site.settings.timeouts.check,
    retries: 0,
    exclusive: false,
    artefacts: [],
  };
  const [result] = await step.check(site, name, {
    lane: 'story',
    commit,
    base: site.baseCommit,
    checks: [check],
  });
  return result;
}

function numberIn({ command, output }: CheckResult): number {
  const last = output.match(/-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi)?.at(-1);
  if (last === undefined) throw new Error(`The metric \`${command}\` printed no number: ${oneLine(output)}`);
  return Number(last);
}
