import type { CallEnding } from '../../domain/call.ts';
import type { Reply, ReplyShape } from '../../domain/reply.ts';
import type { Story } from '../../domain/story.ts';
import { clip, oneLine } from '../../domain/text.ts';
import { fileAsides } from '../../records/asides.ts';
import { describeFinding } from '../../records/ledger.ts';
import { fingerprintOf, type StepContext } from '../step.ts';
import { proposalFaults } from './proposal-faults.ts';
import type { Setting } from './scene.ts';
import { shapeOf } from './shape.ts';

const MOST_PATHS = 60;

/** Holds a valid reply against what was asked, files its asides, and gives the workflow its verdict. */
export async function takeReply(
  step: StepContext,
  { order, subject }: Setting,
  given: Reply,
): Promise<{ ending: CallEnding; reply: Reply }> {
  const { run } = step;
  if (given.outcome === 'question') {
    const text = await step.exhibit('question', given.summary);
    return {
      reply: given,
      ending: { kind: 'question', from: 'agent', question: clip(given.summary, 1500), text },
    };
  }
  const story = order.subject.kind === 'story' ? (await run.story(subject.id)).story : undefined;
  const reply = order.exhibits.objections
    ? asConfirmation(given, shapeOf(order))
    : order.role === 'qa' && story
      ? asChecksDecide(given, story)
      : given;
  const faults = order.breakdown ? await proposalFaults(run, order.breakdown, reply) : [];
  if (order.role === 'plan' && reply.outcome === 'rejected')
    faults.push('a plan, or a question, was asked for');
  if (faults.length > 0) return { reply, ending: { kind: 'no-verdict', why: clip(faults.join(' '), 1500) } };

  const origin = `${order.role} of ${story ? '' : 'wave '}${subject.id}`;
  await fileAsides(await run.site(order.repository), origin, reply);

  const account = accountOf(reply, subject.criteria);
  return {
    reply,
    ending: {
      kind: reply.outcome === 'rejected' ? 'rejected' : 'ok',
      summary: oneLine(reply.summary),
      text: await step.exhibit('reply', account),
      fingerprint: fingerprintOf(account),
      paths: reply.paths.slice(0, MOST_PATHS),
      changesTests: reply.changesTests
        .slice(0, MOST_PATHS)
        .map(({ file, why }) => ({ file, why: oneLine(why) })),
      actions: reply.actions.map((action) => oneLine(action, 1000)),
    },
  };
}

/** A criterion's own check has passed by now, and decides it. */
function asChecksDecide(reply: Reply, { criteria }: Story): Reply {
  const unmet = criteria.filter((_, index) => reply.criteria[index]?.met !== true);
  const isComplete =
    reply.criteria.length === criteria.length && reply.criteria.every(({ evidence }) => evidence.trim());
  if (!isComplete || unmet.length === 0 || !unmet.every(({ check }) => check)) return reply;
  const decided = reply.criteria.map(({ met, evidence }) => ({
    met: true,
    evidence: met ? evidence : `Its check passed. QA doubted it: ${evidence}`,
  }));
  return { ...reply, outcome: 'ok', criteria: decided };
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

function accountOf(
  { summary, criteria, findings, paths, changesTests }: Reply,
  asked: { text: string }[],
): string {
  const lines = [
    ...criteria.flatMap(({ met, evidence }, index) =>
      met ? [] : [`Not met: ${asked[index]?.text ?? ''} (${evidence})`],
    ),
    ...findings.filter(({ severity }) => severity === 'blocking').map(describeFinding),
    ...(paths.length > 0 ? [`Files: ${paths.join(', ')}`] : []),
    ...changesTests.map(({ file, why }) => `Changes the tests in ${file}: ${why}`),
  ];
  return [summary, lines.map((line) => `- ${line}`).join('\n')].join('\n\n');
}
