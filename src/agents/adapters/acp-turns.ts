import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { setImmediate } from 'node:timers/promises';
import * as z from 'zod';
import type { AgentChannel } from '../adapter.ts';
import { costSince, type ReportedUsage, sumOf, tokenCount } from '../usage.ts';

const MESSAGE_LENGTH = 1024 * 1024;

const turnUsage = z
  .object({
    inputTokens: tokenCount,
    outputTokens: tokenCount,
    cachedReadTokens: tokenCount,
    cachedWriteTokens: tokenCount,
    thoughtTokens: tokenCount,
    totalTokens: tokenCount,
  })
  .transform((turn): ReportedUsage => {
    const { inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens } = turn;
    // Agents disagree on whether input includes what was cached. The total shows which they mean.
    const cached = cachedReadTokens + cachedWriteTokens;
    const includesCached = inputTokens >= cached && turn.totalTokens < inputTokens + outputTokens + cached;
    return {
      inputTokens: includesCached ? inputTokens - cached : inputTokens,
      outputTokens: outputTokens + turn.thoughtTokens,
      cacheReadTokens: cachedReadTokens,
      cacheWriteTokens: cachedWriteTokens,
      costUsd: null,
    };
  });

/** Follows an ACP session's updates, and puts its messages together from their chunks. */
export class AcpTurns {
  private readonly channel: AgentChannel;
  private readonly usages: ReportedUsage[] = [];
  private costUsd: number | null = null;
  private message = '';
  /** Until the first prompt, updates only replay a loaded session. */
  private live = false;

  constructor(channel: AgentChannel) {
    this.channel = channel;
  }

  begin(): void {
    this.live = true;
  }

  receive(update: SessionUpdate): void {
    if (!this.live) return;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.content.type === 'text')
          this.message = (this.message + update.content.text).slice(-MESSAGE_LENGTH);
        break;
      case 'user_message_chunk':
        this.message = '';
        break;
      case 'tool_call':
        this.takeMessage();
        this.channel.toolBegan(update.toolCallId, update.title);
        this.noteStatus(update);
        break;
      case 'tool_call_update':
        this.noteStatus(update);
        break;
      case 'usage_update':
        if (update.cost?.currency !== 'USD' || update.cost.amount <= 0) break;
        this.costUsd = costSince(this.channel.call.session?.total, update.cost.amount);
        this.reportUsage();
        break;
      default:
    }
  }

  /** Gives the turn's last message. */
  async end(usage: unknown): Promise<string> {
    // The response can overtake the handlers of the updates that came before it.
    await setImmediate();
    const spent = turnUsage.safeParse(usage).data;
    if (spent) {
      this.usages.push(spent);
      this.reportUsage();
    }
    return this.takeMessage();
  }

  private noteStatus({ toolCallId, status }: { toolCallId: string; status?: string | null }): void {
    if (status === 'completed' || status === 'failed') this.channel.toolEnded(toolCallId);
  }

  private takeMessage(): string {
    const message = this.message;
    this.message = '';
    this.channel.said(message);
    return message;
  }

  private reportUsage(): void {
    this.channel.spent({ ...sumOf(this.usages), costUsd: this.costUsd });
  }
}
