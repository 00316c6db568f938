import type { CallRequest } from '../../domain/agent-call.ts';
import { describeFinding, type Reply, type ReplyShape, replyShapeOf } from '../../domain/agent-reply.ts';
import type { CallEnding } from '../../domain/call-result.ts';
import { clip, oneLine } from '../../domain/text.ts';
import { recordFromReply } from '../../repository/records/from-reply.ts';
import { fingerprintOf, type StepContext } from '../step.ts';
import type { PreparedCall } from './prepare-call.ts';
import { proposalFaults } from './validate-proposed-stories.ts';

const MOST_PATHS = 60;

/** The reply as it counts: a confirmation must say where the fault is. */
export function effectiveReply(request: CallRequest, reply: Reply): Reply {
  const confirms = request.exhibits.objections && reply.outcome !== 'question';
  return confirms ? asConfirmation(reply, replyShapeOf(request)) : reply;
}

/** Checks a reply against what was asked, records its notes and deferred work, and gives what the workflow needs. */
export async function summariseReply(
  step: StepContext,
  { order: request, subject }: PreparedCall,
  reply: Reply,
): Promise<CallEnding<'ok' | 'rejected' | 'question' | 'no-verdict'>> {
  const { run } = step;
  if (reply.outcome === 'question') {
    const text = await step.writeEvidence('question', reply.summary);
    const { options, recommended } = reply;
    return {
      kind: 'question',
      from: 'agent',
      question: clip(reply.summary, 1500),
      text,
      options,
      recommended,
    };
  }
  const faults = request.breakdown ? await proposalFaults(run, request.breakdown, reply) : [];
  if (request.role === 'plan' && reply.outcome === 'rejected')
    faults.push('a plan, or a question, was asked for');
  if (faults.length > 0) return { kind: 'no-verdict', why: clip(faults.join(' '), 1500) };

  const origin = `${request.role} of ${request.subject.kind === 'wave' ? 'wave ' : ''}${subject.id}`;
  const { git, settings } = await run.repository(request.repository);
  await recordFromReply(git.records, origin, reply, settings.limits.notesBytes);
  const description = describeReply(reply, subject.criteria);
  return {
    kind: reply.outcome,
    summary: oneLine(reply.summary),
    text: await step.writeEvidence('reply', description),
    fingerprint: fingerprintOf(description),
    paths: reply.paths.slice(0, MOST_PATHS),
    changesTests: reply.changesTests
      .slice(0, MOST_PATHS)
      .map(({ file, why, removes }) => ({ file, why: oneLine(why), removes })),
    hasProbes: reply.criteria.some(({ probe }) => probe),
    actions: reply.actions.map((action) => oneLine(action, 1000)),
  };
}

/** A second agent confirms a finding only by saying where it is. */
function asConfirmation(reply: Reply, shape: ReplyShape): Reply {
  // The other judges' replies have no findings.
  if (shape !== 'review' && shape !== 'judge') return reply;
  const findings = reply.findings.map((finding) =>
    finding.file && finding.line ? finding : { ...finding, severity: 'minor' as const },
  );
  return {
    ...reply,
    findings,
    outcome: findings.some(({ severity }) => severity === 'blocking') ? 'rejected' : 'ok',
  };
}

function describeReply(
  { summary, criteria, findings, paths, changesTests }: Reply,
  asked: { text: string }[],
): string {
  const lines = [
    ...criteria.flatMap(({ met, evidence }, index) =>
      met ? [] : [`Not met: ${asked[index]?.text ?? ''} (${evidence})`],
    ),
    ...findings.filter(({ severity }) => severity === 'blocking').map(describeFinding),
    ...(paths.length > 0 ? [`Files: ${paths.join(', ')}`] : []),
    ...changesTests.map(
      ({ file, why, removes }) => `${removes ? 'Removes' : 'Changes the'} tests in ${file}: ${why}`,
    ),
  ];
  return [summary, lines.map((line) => `- ${line}`).join('\n')].join('\n\n');
}
