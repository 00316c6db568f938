import { type CheckResult, passed, type ProbeResult } from '../../domain/evidence.ts';
import { addUsage, NO_USAGE, type Usage } from '../../domain/usage.ts';
import { isCall, type StoredStep } from '../../evidence/steps.ts';
import type { CriterionEvidence } from '../../evidence/verdicts.ts';
import { type Block, code, paragraph, table } from './blocks.ts';
import { formatDuration, shortCommit } from './format-values.ts';

/** The verdicts, and below them each probe with its output. */
export function criteriaBlocks(evidence: CriterionEvidence[]): Block[] {
  const verdict = (met: boolean | null): string => (met === null ? 'not judged' : met ? 'met' : 'not met');
  const rows = evidence.map(({ criterion, met, shown, commit, evidence }) => [
    criterion,
    verdict(met),
    met === null ? '' : shown === 'ran' ? 'run' : 'only read',
    shortCommit(commit ?? ''),
    evidence,
  ]);
  const probes = evidence.flatMap((row) => row.probes).flatMap(probeBlocks);
  return [...table(['Criterion', 'Verdict', 'Shown', 'Commit', 'Evidence'], rows), ...probes];
}

function probeBlocks({ criterion, withChange, onBase }: ProbeResult): Block[] {
  const without = onBase ? `, and ${onBase.verdict} without it` : '';
  const isIdle = onBase && passed(onBase) ? ', so it shows nothing' : '';
  return [
    ...paragraph(
      `QA's probe of criterion ${criterion + 1} is ${withChange.verdict} with the change${without}${isIdle}:`,
    ),
    ...code(`$ ${withChange.command}\n${withChange.output}`),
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
  if (step.kind === 'call') return `${step.role}${step.aboutTests ? ' (about tests)' : ''} by ${step.agent}`;
  if (step.probes) return 'probes';
  return step.of === 'story' ? 'checks' : `${step.of} checks`;
}

export function outcomeOfStep(step: StoredStep): string {
  if (step.rejection) return `turned down: ${step.rejection.summary}`;
  if (step.endedAt === undefined) return 'not finished';
  if (step.kind === 'proof')
    return step.checks.every((check) => check.purpose ?? passed(check)) ? 'passed' : 'failed';
  return step.reply?.outcome ?? step.ending ?? 'ended';
}
