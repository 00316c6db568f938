// What the latest steps of a story have shown.
import type { Reply } from '../domain/agent-reply.ts';
import { type CheckResult, passed, type ProbeResult, REPRODUCE_ON_BASE } from '../domain/evidence.ts';
import type { Story } from '../domain/story.ts';
import { describeTests } from '../domain/test-results.ts';
import { isCall, isProof, type ProofStep, type StoredStep } from './steps.ts';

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

/** What the tests showed in that run, and what was not measured. */
export function latestTestRemarks(steps: StoredStep[]): string[] {
  const proof = latestProof(steps);
  return proof ? [...describeTests(proof), ...(proof.notMeasured ?? [])] : [];
}

/** The implementer's last reply that said it had finished. */
export function implementerReply(steps: StoredStep[]): Reply | undefined {
  return steps.filter(isCall).findLast(({ role, reply }) => role === 'implement' && reply?.outcome === 'ok')
    ?.reply;
}

/** The last result of each check in these steps. */
export function latestChecks(steps: StoredStep[]): CheckResult[] {
  const results = steps.filter(isProof).flatMap(({ checks }) => checks);
  return [
    ...new Map(results.map((result) => [`${result.command}\0${result.purpose ?? ''}`, result])).values(),
  ];
}

/** A red probe that QA mended is followed by another step, and does not count. */
function latestProbes(steps: StoredStep[]): ProbeResult[] {
  const probing = steps
    .filter(isProof)
    .filter(({ probes, commit }) => probes && commit === latestProof(steps)?.commit);
  const counted = probing.filter((step) => !step.rejection || step === probing.at(-1));
  return counted.flatMap(({ probes = [] }) => probes);
}
