import { type CheckResult, passed, REPRODUCE_ON_BASE } from '../../domain/evidence.ts';
import type { Story } from '../../domain/story.ts';
import { addUsage, NO_USAGE, type Usage } from '../../domain/usage.ts';
import { isCall, isProof, type StoredStep } from '../runs/steps.ts';
import { type Block, code, table } from './blocks.ts';
import { formatDuration, shortCommit } from './format-values.ts';

export interface CriterionEvidence {
  criterion: string;
  /** Null if nothing judged it. */
  met: boolean | null;
  evidence: string;
  /** The commit that was judged. */
  commit: string | null;
}

/** What the latest of these steps found for each criterion. Its own check decides, if it has one. */
export function criteriaEvidence(story: Story | undefined, steps: StoredStep[]): CriterionEvidence[] {
  const verdicts = steps.filter(isCall).filter(({ role, reply }) => role === 'qa' && reply?.criteria.length);
  const latest = verdicts.at(-1);
  // A panel's members all judge the same commit.
  const panel = verdicts.filter(
    ({ commit, attempt }) => commit === latest?.commit && attempt === latest.attempt,
  );
  const checks = steps.filter(isProof).flatMap((proof) => proof.checks);
  return (story?.criteria ?? []).map(({ text: criterion, check }, i) => {
    const result = checks.findLast(
      ({ command, purpose }) => command === check && purpose !== REPRODUCE_ON_BASE,
    );
    const said = panel.flatMap(({ reply }) => reply?.criteria[i] ?? []);
    const ran = result ? [`${result.command}: ${result.verdict}`] : [];
    const evidence = [...ran, ...new Set(said.map((verdict) => verdict.evidence))].join(' · ');
    if (result) return { criterion, met: passed(result), evidence, commit: result.commit };
    if (!latest || said.length === 0) return { criterion, met: null, evidence, commit: null };
    return { criterion, met: said.every(({ met }) => met), evidence, commit: latest.commit };
  });
}

export function criteriaTable(evidence: CriterionEvidence[]): Block[] {
  const verdict = (met: boolean | null): string => (met === null ? 'not judged' : met ? 'met' : 'not met');
  return table(
    ['Criterion', 'Verdict', 'Commit', 'Evidence'],
    evidence.map((row) => [row.criterion, verdict(row.met), shortCommit(row.commit ?? ''), row.evidence]),
  );
}

/** The last result of each check in these steps. */
export function latestChecks(steps: StoredStep[]): CheckResult[] {
  const results = steps.filter(isProof).flatMap(({ checks }) => checks);
  return [
    ...new Map(results.map((result) => [`${result.command}\0${result.purpose ?? ''}`, result])).values(),
  ];
}

/** The results, and below them where their reports and screenshots are kept. */
export function checksTable(checks: CheckResult[]): Block[] {
  const rows = checks.map(({ command, purpose, verdict, commit, cached, durationMs }) => [
    purpose ? `${command} (${purpose})` : command,
    verdict,
    shortCommit(commit),
    cached ? 'cached' : formatDuration(durationMs),
  ]);
  const kept = checks.flatMap(({ artefacts }) => artefacts);
  return [...table(['Check', 'Result', 'Commit', 'Time'], rows), ...code(kept.join('\n'))];
}

export function usageOfSteps(steps: StoredStep[]): Usage {
  return steps.filter(isCall).reduce((total, { usage }) => addUsage(total, usage ?? NO_USAGE), NO_USAGE);
}

export function usageByRole(steps: StoredStep[]): [role: string, Usage][] {
  const calls = steps.filter(isCall);
  const roles = [...new Set(calls.map(({ role }) => role))];
  return roles.map((role) => [role, usageOfSteps(calls.filter((call) => call.role === role))]);
}

export function nameOfStep(step: StoredStep): string {
  if (step.kind === 'call') return `${step.role} by ${step.agent}`;
  return step.of === 'story' ? 'checks' : `${step.of} checks`;
}

export function outcomeOfStep(step: StoredStep): string {
  if (step.rejection) return `turned down: ${step.rejection.summary}`;
  if (step.endedAt === undefined) return 'not finished';
  if (step.kind === 'proof')
    return step.checks.every((check) => check.purpose ?? passed(check)) ? 'passed' : 'failed';
  return step.reply?.outcome ?? step.ending ?? 'ended';
}
