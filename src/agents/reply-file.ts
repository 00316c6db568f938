import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { parseJson } from '../domain/text.ts';
import { mask } from '../jobs/mask.ts';
import { secretsIn } from '../jobs/secrets.ts';
import { unlessMissing, writeAtomically } from '../system/files.ts';
import type { AgentRecord } from './call-record.ts';
import type { AgentCall } from './call-types.ts';
import { fault } from './provider-errors.ts';
import { reportedDollars, tokenCount } from './usage.ts';

const FILE_BYTES = 1024 * 1024;

const withUsage = z.object({
  usage: z.object({
    inputTokens: tokenCount,
    outputTokens: tokenCount,
    cacheReadTokens: tokenCount,
    cacheWriteTokens: tokenCount,
    costUsd: reportedDollars,
  }),
});

const unavailable = z.object({
  outcome: z.literal('unavailable'),
  summary: z.string().catch('The provider is unavailable.'),
  retryAt: z.string().transform(Date.parse).pipe(z.number()).optional().catch(undefined),
});

/** A confined agent may not write among its job's records. */
export function replyFile({ folder, settings }: AgentCall): string {
  return path.join(folder, settings.sandbox ? 'reply' : '', 'reply.json');
}

/** What a plain command wrote at `TIDEMILL_REPLY`. */
export async function readReplyFile(call: AgentCall): Promise<AgentRecord> {
  const reply = replyFile(call);
  const file = await unlessMissing(stat(reply));
  if (!file) return {};
  if (!file.isFile() || file.size > FILE_BYTES) return unusable('The reply is not a file of at most 1 MB.');
  const text = await readFile(reply, 'utf8');
  // The file stays among the logs, and the agent wrote it with no mask in between.
  const masked = mask(text, secretsIn(process.env));
  if (masked !== text) await writeAtomically(reply, masked);
  // Trimming also drops a byte order mark.
  const parsed = parseJson(text.trim());
  if (parsed === undefined) return unusable('The reply is not JSON.');

  const spent = withUsage.safeParse(parsed).data?.usage;
  const outage = unavailable.safeParse(parsed).data;
  if (!outage) return { spent, outcome: { kind: 'answered', answer: parsed } };
  const { summary, retryAt } = outage;
  return { spent, outcome: fault(retryAt ? 'rate-limit' : 'transient', summary, { retryAt }) };
}

function unusable(why: string): AgentRecord {
  return { outcome: { kind: 'no-verdict', why } };
}
