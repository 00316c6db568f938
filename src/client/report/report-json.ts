import type { CheckResult } from '../../domain/evidence.ts';
import { gatesNotRun } from '../../evidence/gates-not-run.ts';
import { promptBytesIn } from '../../evidence/step-figures.ts';
import { stepsByStory } from '../../evidence/steps.ts';
import { criteriaEvidence, latestChecks, latestProof } from '../../evidence/verdicts.ts';
import { trailerKey } from '../../repository/git/commit-message.ts';
import { nameOfStep, outcomeOfStep, usageByRole } from './evidence.ts';
import type { Report } from './report.ts';
import { isoTime, statusJson, storyJson } from './status-json.ts';
import { type RevisionAccount, stepsOfAccounts, type WorkAccount } from './story-account.ts';
import { cautions, nextCommands } from './summaries.ts';

/** The JSON of `status`, with the evidence added. */
export function reportJson({
  status,
  steps,
  accounts,
  agentLimits,
  sandbox,
}: Report): Record<string, unknown> {
  const { view } = status;
  const byStory = stepsByStory(steps);
  const byLanding = new Map(accounts.map((account) => [account.landing, account]));
  // An id may have stood for other work in an earlier run, whose account comes later.
  const byId = new Map(accounts.toReversed().map((account) => [account.id, account]));
  return {
    ...statusJson(status),
    stories: view.stories.map((row) => {
      const written = status.stories.get(row.id);
      const account = byStory.has(row.id) ? byId.get(row.id) : written && byLanding.get(trailerKey(written));
      // A run that only revised the story has the evidence of its landing from another.
      const own = byStory.has(row.id) ? (account?.steps ?? []) : [];
      return {
        ...storyJson(status, row),
        ...evidenceJson({ story: written?.unrevised ?? written, steps: own }),
        revisions: account?.revisions.map(revisionJson) ?? [],
      };
    }),
    unaccepted: status.unaccepted.map((story) => {
      const account = byLanding.get(trailerKey(story));
      const revisions = account?.revisions.filter(({ state }) => state === 'landed').map(revisionJson) ?? [];
      return { ...story, run: account?.epoch ?? null, ...(account && evidenceJson(account)), revisions };
    }),
    tips: Object.fromEntries(Object.entries(view.tips).filter(([, tip]) => tip)),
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
    cautions: cautions(status, [...steps, ...stepsOfAccounts(accounts)]),
    gatesNotRun: gatesNotRun(status),
    agentLimits,
    sandbox: sandbox ?? null,
    next: nextCommands(status),
  };
}

function revisionJson(revision: RevisionAccount): Record<string, unknown> {
  const { id, text = null, state, commit = null, accepted, epoch: run = null } = revision;
  return { id, text, state, commit, accepted, run, ...evidenceJson(revision) };
}

function evidenceJson({ story, steps }: Pick<WorkAccount, 'story' | 'steps'>): Record<string, unknown> {
  const proof = latestProof(steps);
  return {
    criteria: criteriaEvidence(story, steps).map(({ probes, ...criterion }) => ({
      ...criterion,
      probes: probes.map(({ withChange, onBase, ...probe }) => ({
        ...probe,
        withChange: checkJson(withChange),
        ...(onBase && { onBase: checkJson(onBase) }),
      })),
    })),
    checks: latestChecks(steps).map(checkJson),
    tests: proof?.tests ?? null,
    untested: proof?.untested ?? null,
    notMeasured: proof?.notMeasured ?? [],
    promptBytes: promptBytesIn(steps),
    usageByRole: Object.fromEntries(usageByRole(steps)),
  };
}

function checkJson(check: CheckResult): Record<string, unknown> {
  return { ...check, commit: check.commit || null };
}
