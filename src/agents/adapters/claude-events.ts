import * as z from 'zod';
import type { CallEnding } from '../../domain/call-result.ts';
import type { AgentChannel } from '../adapter.ts';
import { readEvents } from '../json-events.ts';
import { fault, providerError, refusedRequest } from '../provider-errors.ts';
import { gainSince, reportedDollars, type ReportedUsage, sumOf, tokenCount } from '../usage.ts';
import { describeTool } from './shared.ts';

const messageUsage = z.object({
  input_tokens: tokenCount,
  output_tokens: tokenCount,
  cache_read_input_tokens: tokenCount,
  cache_creation_input_tokens: tokenCount,
});

const usageByModel = z.record(
  z.string(),
  z
    .object({
      inputTokens: tokenCount,
      outputTokens: tokenCount,
      cacheReadInputTokens: tokenCount,
      cacheCreationInputTokens: tokenCount,
      costUSD: reportedDollars,
    })
    .transform((usage): ReportedUsage => ({
      inputTokens: usage.inputTokens,
      outputTokens: usage.outputTokens,
      cacheReadTokens: usage.cacheReadInputTokens,
      cacheWriteTokens: usage.cacheCreationInputTokens,
      costUsd: usage.costUSD,
    })),
);

const word = z.string().catch('');
const content = z.array(
  z.object({
    type: word,
    text: word,
    id: word,
    name: word,
    input: z.unknown().optional(),
    tool_use_id: word,
  }),
);

const result = z.object({
  type: z.literal('result'),
  subtype: word,
  is_error: z.boolean(),
  terminal_reason: word,
  stop_reason: word,
  startup_failure_reason: word,
  api_error_status: z.number().nullish(),
  result: word,
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  modelUsage: usageByModel.optional(),
  model_usage_since_last_result: usageByModel.optional(),
});

const claudeEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('system'), subtype: word, session_id: word, error: word }),
  z.object({
    type: z.literal('assistant'),
    error: word,
    message: z.object({ id: word, content, usage: messageUsage.optional() }),
  }),
  z.object({ type: z.literal('user'), message: z.object({ content }) }),
  z.object({
    type: z.literal('stream_event'),
    event: z.object({ type: z.literal('message_delta'), usage: messageUsage }),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({
      status: word,
      rateLimitType: word,
      resetsAt: z.number().nullish(),
      isUsingOverage: z.boolean().nullish(),
    }),
  }),
  result,
]);

/** What earlier events told about a failure, which the result leaves out. */
interface FailureDetails {
  error?: string;
  limit?: PlanLimit;
}

interface PlanLimit {
  type: string;
  retryAt?: number;
}

/** For an error that came with no status: in a stream, or before any request. */
const STATUS_OF_ERROR: Partial<Record<string, number>> = {
  invalid_request: 400,
  authentication_failed: 401,
  oauth_org_not_allowed: 403,
  rate_limit: 429,
};

export async function followClaude(channel: AgentChannel): Promise<CallEnding | undefined> {
  const counter = new UsageCounter(channel);
  const details: FailureDetails = {};
  let began = false;
  channel.stdin.end(channel.call.prompt);

  for await (const event of readEvents(channel.stdout, claudeEvent)) {
    switch (event.type) {
      case 'system':
        if (event.subtype === 'init') {
          began = true;
          channel.began(event.session_id);
        }
        if (event.subtype === 'api_retry') channel.noticed(`Retrying after ${event.error}`);
        break;
      case 'assistant':
        details.error = event.error;
        if (event.error) break;
        counter.count(event.message.usage, event.message.id);
        report(channel, event.message.content);
        break;
      case 'user':
        for (const block of event.message.content) channel.toolEnded(block.tool_use_id);
        break;
      case 'stream_event':
        counter.count(event.event.usage);
        break;
      case 'rate_limit_event': {
        const { status, rateLimitType: type, resetsAt, isUsingOverage } = event.rate_limit_info;
        const retryAt = resetsAt ? resetsAt * 1000 : undefined;
        if (isUsingOverage && !channel.call.overageAllowed)
          return fault('overage', 'The subscription is at its limit, and further use is charged.', {
            retryAt,
          });
        details.limit = status === 'rejected' && !isUsingOverage ? { type, retryAt } : undefined;
        break;
      }
      case 'result':
        counter.settle(event);
        return outcomeOf(event, details);
    }
  }
  // On SIGINT it exits with 0 and no result.
  return began ? { kind: 'interrupted' } : undefined;
}

function report(channel: AgentChannel, blocks: z.output<typeof content>): void {
  for (const { type, text, id, name, input } of blocks) {
    if (type === 'text') channel.said(text);
    if (type === 'tool_use' && name !== 'StructuredOutput') channel.toolBegan(id, describeTool(name, input));
  }
}

function outcomeOf(event: z.output<typeof result>, { error = '', limit }: FailureDetails): CallEnding {
  const message = event.result || event.errors.join('\n') || event.subtype;
  if (event.terminal_reason.startsWith('aborted')) return { kind: 'interrupted' };
  if (!event.is_error) return { kind: 'answered', answer: event.structured_output };
  if (event.startup_failure_reason === 'resume_target_not_found') return { kind: 'session-lost' };
  if (event.startup_failure_reason) return fault('launch', message);
  if (event.terminal_reason === 'prompt_too_long') return { kind: 'overflow' };
  if (event.subtype === 'error_max_budget_usd') return { kind: 'capped' };
  if (event.subtype === 'error_max_structured_output_retries') return { kind: 'answered', answer: undefined };
  if (event.stop_reason === 'refusal' || event.terminal_reason === 'image_error')
    return refusedRequest(message);
  if (event.subtype !== 'success' || error === 'max_output_tokens') return { kind: 'failed', why: message };
  if (error === 'billing_error') return fault('billing', message);
  if (error === 'model_not_found') return fault('model', message, { ofModel: true });
  if (limit?.type) return limitReached(message, limit);
  return providerError(message, event.api_error_status ?? STATUS_OF_ERROR[error]);
}

/** The types are `five_hour`, `seven_day`, `seven_day_opus` and the like, and `overage` for paid use beyond those. */
function limitReached(message: string, { type, retryAt }: PlanLimit): CallEnding {
  if (type === 'overage') return fault('billing', message, { retryAt });
  return fault('quota', message, { retryAt, ofModel: type.startsWith('seven_day_') });
}

/** Counts each message once, although several events repeat its usage, until the result gives the exact sum. */
class UsageCounter {
  private readonly channel: AgentChannel;
  private readonly messages = new Map<string, ReportedUsage>();
  private current = '';

  constructor(channel: AgentChannel) {
    this.channel = channel;
  }

  count(usage: z.output<typeof messageUsage> | undefined, id = this.current): void {
    if (!usage) return;
    const known = this.messages.get(id);
    if (!known) this.channel.checkAllowance();
    this.current = id;
    this.messages.set(id, {
      inputTokens: Math.max(usage.input_tokens, known?.inputTokens ?? 0),
      outputTokens: Math.max(usage.output_tokens, known?.outputTokens ?? 0),
      cacheReadTokens: Math.max(usage.cache_read_input_tokens, known?.cacheReadTokens ?? 0),
      cacheWriteTokens: Math.max(usage.cache_creation_input_tokens, known?.cacheWriteTokens ?? 0),
      costUsd: null,
    });
    this.channel.spent(sumOf([...this.messages.values()]));
  }

  settle({ model_usage_since_last_result: thisRun, modelUsage }: z.output<typeof result>): void {
    const models = Object.values(thisRun ?? modelUsage ?? {});
    if (models.length === 0) return;
    // Older versions only count from the session's start.
    this.channel.spent(thisRun ? sumOf(models) : gainSince(this.channel.call.session?.total, sumOf(models)));
  }
}
