import { stepsAbout } from '../runs/past-runs.ts';
import {
  criteriaEvidence,
  latestChecks,
  latestProof,
  nameOfStep,
  outcomeOfStep,
  usageByRole,
} from './evidence.ts';
import type { Report } from './report.ts';
import { isoTime, statusJson, storyJson } from './status-json.ts';
import { cautions, gatesNotRun, nextCommands } from './summaries.ts';

/** The JSON of `status`, with the evidence added. */
export function reportJson({ status, steps, agentLimits }: Report): Record<string, unknown> {
  const { view } = status;
  return {
    ...statusJson(status),
    stories: view.stories.map((story) => {
      const own = stepsAbout(steps, story.id);
      const proof = latestProof(own);
      return {
        ...storyJson(status, story),
        criteria: criteriaEvidence(status.stories.get(story.id), own),
        checks: latestChecks(own),
        tests: proof?.tests ?? null,
        untested: proof?.untested ?? null,
        notMeasured: proof?.notMeasured ?? [],
        usageByRole: Object.fromEntries(usageByRole(own)),
      };
    }),
    tips: view.tips,
    steps: steps.map((step) => ({
      name: nameOfStep(step),
      story: step.story ?? null,
      wave: step.wave ?? null,
      attempt: step.attempt,
      outcome: outcomeOfStep(step),
      startedAt: isoTime(step.startedAt),
      endedAt: isoTime(step.endedAt),
    })),
    decisions: view.decisions.map((decision) => ({ ...decision, at: isoTime(decision.at) })),
    droppedDecisions: view.droppedDecisions ?? 0,
    usageByRole: Object.fromEntries(usageByRole(steps)),
    cautions: cautions(status, steps),
    gatesNotRun: gatesNotRun(status),
    agentLimits,
    next: nextCommands(status),
  };
}
