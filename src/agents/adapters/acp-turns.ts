import { setImmediate } from 'node:timers/promises';
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Dialogue } from '../adapter.ts';
import { costSince, type Spent, sumOf, tokenCount } from '../usage.ts';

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
  .transform(
    ({
      inputTokens,
      outputTokens,
      cachedReadTokens,
      cachedWriteTokens,
      thoughtTokens,
      totalTokens,
    }): Spent => {
      // Agents disagree on whether input includes what was cached. The total shows which they mean.
      const cached = cachedReadTokens + cachedWriteTokens;
      const includesCached = inputTokens >= cached && totalTokens < inputTokens + outputTokens + cached;
      return {
        inputTokens: includesCached ? inputTokens - cached : inputTokens,
        outputTokens: outputTokens + thoughtTokens,
        cacheReadTokens: cachedReadTokens,
        cacheWriteTokens: cachedWriteTokens,
        costUsd: null,
      };
    },
  );

/** Follows an ACP session's updates, and puts its messages together from their chunks. */
export class Turns {
  private readonly dialogue: Dialogue;
  private readonly usages: Spent[] = [];
  private costUsd: number | null = null;
  private message = '';
  /** Until the first prompt, updates only replay a loaded session. */
  private live = false;

  constructor(dialogue: Dialogue) {
    this.dialogue = dialogue;
  }

  begin(): void {
    this.live = true;
  }

  hear(update: SessionUpdate): void {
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
        this.dialogue.toolBegan(update.toolCallId, update.title);
        this.noteStatus(update);
        break;
      case 'tool_call_update':
        this.noteStatus(update);
        break;
      case 'usage_update':
        if (update.cost?.currency !== 'USD' || update.cost.amount <= 0) break;
        this.costUsd = costSince(this.dialogue.brief.session?.total, update.cost.amount);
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
    if (status === 'completed' || status === 'failed') this.dialogue.toolEnded(toolCallId);
  }

  private takeMessage(): string {
    const message = this.message;
    this.message = '';
    this.dialogue.said(message);
    return message;
  }

  private reportUsage(): void {
    this.dialogue.spent({ ...sumOf(this.usages), costUsd: this.costUsd });
  }
}
