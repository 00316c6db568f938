import type * as z from 'zod';
import type { Reply } from '../domain/agent-reply.ts';
import { tidyOptions } from '../domain/answer-options.ts';
import type { CallEnding } from '../domain/call-result.ts';
import { count, oneLine } from '../domain/text.ts';
import type { AgentCall } from './call-types.ts';
import { replyValidator, type ShapedReply } from './reply-schema.ts';

/** A reply travels through Temporal's history. */
const REPLY_BYTES = 256 * 1024;

/** Validates an agent's answer. An `ok` that its own details contradict is not a pass. */
export function readReply(
  answer: unknown,
  { shape, story }: Pick<AgentCall, 'shape' | 'story'>,
): CallEnding<'replied' | 'no-verdict'> {
  if (answer === undefined) return noVerdict('The agent gave no reply.');
  const parsed = replyValidator(shape).safeParse(answer);
  if (!parsed.success) return noVerdict(`The reply is invalid: ${describeIssues(parsed.error)}`);

  const reply = completed(parsed.data);
  if (Buffer.byteLength(JSON.stringify(reply)) > REPLY_BYTES) return noVerdict('The reply is too large.');
  if (reply.outcome !== 'ok') return { kind: 'replied', reply };

  const { criteria, findings } = reply;
  const wanted = story.criteria.length;
  if (shape === 'qa' && (criteria.length !== wanted || criteria.some(({ evidence }) => !evidence.trim())))
    return noVerdict(
      `"criteria" must have exactly ${count(wanted, 'entry', 'entries')}, each with evidence.`,
    );

  const objects =
    criteria.some(({ met }) => !met) || findings.some(({ severity }) => severity === 'blocking');
  return { kind: 'replied', reply: objects ? { ...reply, outcome: 'rejected' } : reply };
}

function completed({ findings = [], options, recommended, subject, ...given }: ShapedReply): Reply {
  return {
    paths: [],
    changesTests: [],
    criteria: [],
    stories: [],
    resolved: [],
    actions: [],
    deferred: [],
    notes: [],
    ...given,
    ...(subject && { subject }),
    ...(given.outcome === 'question' && tidyOptions({ options, recommended })),
    findings: findings.map(({ file, line, ...finding }) => ({
      ...finding,
      ...(file ? { file } : {}),
      ...(line ? { line } : {}),
    })),
  };
}

function describeIssues({ issues }: z.ZodError): string {
  const described = issues.slice(0, 5).map(({ path, message }) => `${path.join('.') || 'reply'}: ${message}`);
  return oneLine(described.join('; '), 600);
}

function noVerdict(why: string): CallEnding<'replied' | 'no-verdict'> {
  return { kind: 'no-verdict', why };
}
