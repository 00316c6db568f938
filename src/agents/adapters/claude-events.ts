import { z } from 'zod';
import type { Dialogue, Outcome } from '../adapter.ts';
import { readEvents } from '../json.ts';
import { fault, providerError } from '../provider-errors.ts';
import { dollars, gainSince, type Spent, sumOf, tokenCount } from '../usage.ts';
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
      costUSD: dollars,
    })
    .transform((usage): Spent => ({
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
      resetsAt: z.number().nullish(),
      isUsingOverage: z.boolean().nullish(),
    }),
  }),
  result,
]);

/** What earlier events told about a failure, which the result leaves out. */
interface Signs {
  error?: string;
  limit?: { resetsAt?: number };
}

export async function followClaude(dialogue: Dialogue): Promise<Outcome | undefined> {
  const meter = new Meter(dialogue);
  const signs: Signs = {};
  let began = false;
  dialogue.stdin.end(dialogue.brief.prompt);

  for await (const event of readEvents(dialogue.stdout, claudeEvent)) {
    switch (event.type) {
      case 'system':
        if (event.subtype === 'init') {
          began = true;
          dialogue.began(event.session_id);
        }
        if (event.subtype !== 'api_retry') break;
        if (event.error === 'authentication_failed') return fault('login', 'The provider refused the login.');
        dialogue.noticed(`Retrying after ${event.error}`);
        break;
      case 'assistant':
        signs.error = event.error;
        if (event.error) break;
        meter.count(event.message.usage, event.message.id);
        report(dialogue, event.message.content);
        break;
      case 'user':
        for (const block of event.message.content) dialogue.toolEnded(block.tool_use_id);
        break;
      case 'stream_event':
        meter.count(event.event.usage);
        break;
      case 'rate_limit_event': {
        const { status, resetsAt, isUsingOverage } = event.rate_limit_info;
        const retryAt = resetsAt ? resetsAt * 1000 : undefined;
        if (isUsingOverage && !dialogue.brief.overageAllowed)
          return fault('overage', 'The subscription is at its limit, and further use is charged.', retryAt);
        signs.limit = status === 'rejected' && !isUsingOverage ? { resetsAt: retryAt } : undefined;
        break;
      }
      case 'result':
        meter.settle(event);
        return outcomeOf(event, signs);
    }
  }
  // On SIGINT it exits with 0 and no result.
  return began ? { kind: 'interrupted' } : undefined;
}

function report(dialogue: Dialogue, blocks: z.output<typeof content>): void {
  for (const { type, text, id, name, input } of blocks) {
    if (type === 'text') dialogue.said(text);
    if (type === 'tool_use' && name !== 'StructuredOutput') dialogue.toolBegan(id, describeTool(name, input));
  }
}

function outcomeOf(event: z.output<typeof result>, { error, limit }: Signs): Outcome {
  const message = event.result || event.errors.join('\n') || event.subtype;
  if (event.terminal_reason.startsWith('aborted')) return { kind: 'interrupted' };
  if (!event.is_error) return { kind: 'answered', answer: event.structured_output };
  if (event.startup_failure_reason === 'resume_target_not_found') return { kind: 'session-lost' };
  if (event.startup_failure_reason) return fault('launch', message);
  if (event.terminal_reason === 'prompt_too_long') return { kind: 'overflow' };
  if (event.subtype === 'error_max_budget_usd') return { kind: 'capped' };
  if (event.subtype === 'error_max_structured_output_retries') return { kind: 'answered', answer: undefined };
  if (event.subtype !== 'success' || event.stop_reason === 'refusal' || error === 'max_output_tokens')
    return { kind: 'failed', why: message };
  if (error === 'authentication_failed') return fault('login', message);
  if (error === 'billing_error') return fault('billing', message);
  if (limit) return fault('quota', message, limit.resetsAt);
  return providerError(message, event.api_error_status ?? (error === 'rate_limit' ? 429 : undefined));
}

/** Counts each message once, although several events repeat its usage, until the result gives the exact sum. */
class Meter {
  private readonly dialogue: Dialogue;
  private readonly messages = new Map<string, Spent>();
  private current = '';

  constructor(dialogue: Dialogue) {
    this.dialogue = dialogue;
  }

  count(usage: z.output<typeof messageUsage> | undefined, id = this.current): void {
    if (!usage) return;
    const known = this.messages.get(id);
    if (!known) this.dialogue.checkAllowance();
    this.current = id;
    this.messages.set(id, {
      inputTokens: Math.max(usage.input_tokens, known?.inputTokens ?? 0),
      outputTokens: Math.max(usage.output_tokens, known?.outputTokens ?? 0),
      cacheReadTokens: Math.max(usage.cache_read_input_tokens, known?.cacheReadTokens ?? 0),
      cacheWriteTokens: Math.max(usage.cache_creation_input_tokens, known?.cacheWriteTokens ?? 0),
      costUsd: null,
    });
    this.dialogue.spent(sumOf([...this.messages.values()]));
  }

  settle({ model_usage_since_last_result: thisRun, modelUsage }: z.output<typeof result>): void {
    const models = Object.values(thisRun ?? modelUsage ?? {});
    if (models.length === 0) return;
    // Older versions only count from the session's start.
    this.dialogue.spent(
      thisRun ? sumOf(models) : gainSince(this.dialogue.brief.session?.total, sumOf(models)),
    );
  }
}
