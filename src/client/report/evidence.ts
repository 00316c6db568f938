import { type CheckResult, passed, type ProbeResult, REPRODUCE_ON_BASE } from '../../domain/evidence.ts';
import type { Story } from '../../domain/story.ts';
import { describeTests } from '../../domain/test-results.ts';
import { addUsage, NO_USAGE, type Usage } from '../../domain/usage.ts';
import { isCall, isProof, type ProofStep, type StoredStep } from '../runs/steps.ts';
import { type Block, bulletList, code, paragraph, table } from './blocks.ts';
import { formatDuration, shortCommit } from './format-values.ts';

export interface CriterionEvidence {
  criterion: string;
  /** Null if nothing judged it. */
  met: boolean | null;
  /** `ran` if its own check passed, or a probe passed with the change and failed without it. */
  shown: 'ran' | 'read';
  probes: ProbeResult[];
  evidence: string;
  /** The commit that was judged, or the one that its change landed as. */
  commit: string | null;
}

/** What the latest of these steps found for each criterion. Any no stands: its check's, a probe's or QA's. */
export function criteriaEvidence(story: Story | undefined, steps: StoredStep[]): CriterionEvidence[] {
  const verdicts = steps.filter(isCall).filter(({ role, reply }) => role === 'qa' && reply?.criteria.length);
  const latest = verdicts.at(-1);
  // A panel's members all judge the same commit.
  const panel = verdicts.filter(
    ({ commit, attempt }) => commit === latest?.commit && attempt === latest.attempt,
  );
  const checks = steps.filter(isProof).flatMap((proof) => proof.checks);
  const probes = latestProbes(steps);
  return (story?.criteria ?? []).map(({ text: criterion, check }, i) => {
    const result = checks.findLast(
      ({ command, purpose }) => command === check && purpose !== REPRODUCE_ON_BASE,
    );
    const said = panel.flatMap(({ reply }) => reply?.criteria[i] ?? []);
    const own = probes.filter((probe) => probe.criterion === i);
    const ran = result ? [`${result.command}: ${result.verdict}`] : [];
    const evidence = [...ran, ...new Set(said.map((verdict) => verdict.evidence))].join(' · ');
    const runs = [...(result ? [result] : []), ...own.map(({ withChange }) => withChange)];
    const votes = [...runs.map(passed), ...said.map(({ met }) => met)];
    const isShown =
      (result !== undefined && passed(result)) || own.some(({ onBase }) => onBase && !passed(onBase));
    const commit = result?.commit || (said.length > 0 && (latest?.cited ?? latest?.commit)) || null;
    const met = votes.length > 0 ? votes.every(Boolean) : null;
    return { criterion, met, shown: isShown ? 'ran' : 'read', probes: own, evidence, commit };
  });
}

/** The last run of the gates on a story, which is the one that its report describes. */
export function latestProof(steps: StoredStep[]): ProofStep | undefined {
  return steps.filter(isProof).findLast(({ of, notMeasured }) => of === 'story' && notMeasured !== undefined);
}

/** A red probe that QA mended is followed by another step, and does not count. */
function latestProbes(steps: StoredStep[]): ProbeResult[] {
  const probing = steps
    .filter(isProof)
    .filter(({ probes, commit }) => probes && commit === latestProof(steps)?.commit);
  const counted = probing.filter((step) => !step.rejection || step === probing.at(-1));
  return counted.flatMap(({ probes = [] }) => probes);
}

/** What the tests showed, and what was not measured. */
export function testsBlocks(steps: StoredStep[]): Block[] {
  const proof = latestProof(steps);
  return proof ? bulletList([...describeTests(proof), ...(proof.notMeasured ?? [])]) : [];
}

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
