import assert from 'node:assert/strict';
import { PassThrough, Readable } from 'node:stream';
import type { AgentChannel } from '../../src/agents/adapter.ts';
import { claude } from '../../src/agents/adapters/claude.ts';
import { codex } from '../../src/agents/adapters/codex.ts';
import { pi } from '../../src/agents/adapters/pi.ts';
import { readReply } from '../../src/agents/validate-reply.ts';
import type { Random } from '../support/random.ts';
import { mutate, mutateJson } from './mutate.ts';
import type { Fuzzer } from './run.ts';

const REPLY = { outcome: 'ok', summary: 'Parsed the feed, \u2028 in 潮', findings: [] };
const CALL = { shape: 'implement', story: { criteria: [] }, prompt: 'Parse it', agent: {} };
const WORDS = [
  '429',
  'rate limit',
  'try again in 20s',
  'resets at 5pm',
  'status 500',
  '{"',
  '"type":',
  '```json',
  '\\u0000',
];
const tokens = { input_tokens: 9, output_tokens: 2, cached_input_tokens: 1, cache_read_input_tokens: 1 };
const piUsage = { input: 9, output: 2, cacheRead: 0, cacheWrite: 0, cost: { total: 0.1 } };

/** For each CLI whose events we parse: a session that answers, and events that tell of trouble. ACP is parsed by its SDK. */
const SESSIONS = [
  {
    adapter: claude,
    events: [
      { type: 'system', subtype: 'init', session_id: 'one' },
      {
        type: 'assistant',
        message: {
          id: 'm',
          usage: tokens,
          content: [{ type: 'tool_use', id: 't', name: 'Bash', input: { command: 'ls' } }],
        },
      },
      { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't' }] } },
      {
        type: 'result',
        subtype: 'success',
        is_error: false,
        structured_output: REPLY,
        modelUsage: { m: { inputTokens: 9, costUSD: 0.1 } },
      },
    ],
    troubles: (text: string) => [
      {
        type: 'rate_limit_event',
        rate_limit_info: { status: 'rejected', rateLimitType: 'five_hour', resetsAt: 2e9 },
      },
      { type: 'assistant', error: 'rate_limit', message: { id: 'e', content: [] } },
      { type: 'result', subtype: 'success', is_error: true, api_error_status: 429, result: text },
    ],
  },
  {
    adapter: codex,
    events: [
      { type: 'thread.started', thread_id: 'one' },
      { type: 'item.started', item: { id: 't', type: 'file_change', changes: [{ path: 'a' }] } },
      { type: 'item.completed', item: { id: 'm', type: 'agent_message', text: JSON.stringify(REPLY) } },
      { type: 'turn.completed', usage: tokens },
    ],
    troubles: (message: string) => [
      { type: 'error', message },
      { type: 'turn.failed', error: { message } },
    ],
  },
  {
    adapter: pi,
    events: [
      { type: 'response', data: { sessionId: 'one', messageCount: 0 } },
      { type: 'tool_execution_start', toolCallId: 't', toolName: 'bash', args: { command: 'ls' } },
      {
        type: 'message_end',
        message: {
          role: 'assistant',
          stopReason: 'stop',
          usage: piUsage,
          content: [{ type: 'text', text: JSON.stringify(REPLY) }],
        },
      },
      { type: 'agent_settled' },
    ],
    troubles: (error: string) => [
      { type: 'response', error },
      { type: 'auto_retry_start', errorMessage: error },
    ],
  },
];

/** Whatever a CLI prints, the call has an ending and sane figures. Stray lines and the cuts between chunks lose no answer. */
export const agentEvents: Fuzzer = (random) => {
  const { adapter, events, troubles } = random.oneOf(SESSIONS);
  const isSound = random.chance(0.3);
  const message = () => mutate(random, 'Error 429: rate limit, try again in 1m20s', WORDS);
  const lines = events.flatMap((event) => {
    if (isSound) return [`log: ${message().replaceAll('\n', ' ')}`, JSON.stringify(event)];
    const sent = random.chance(0.2) ? [...random.some<object>(troubles(message()), 3), event] : [event];
    return sent.map((each) => (random.chance(0.3) ? damaged(random, each) : JSON.stringify(each)));
  });
  const input = lines.join(random.oneOf(['\n', '\r\n']));
  const check = async () => {
    const ending = await adapter.converse!(channelOf(inChunks(random, Buffer.from(input))));
    if (isSound) assert.deepEqual(ending, { kind: 'answered', answer: REPLY });
    if (ending?.kind === 'answered') readReply(ending.answer, CALL as never);
    // The run's timer and its status need a time that is one.
    if (ending?.kind === 'fault') new Date(ending.fault.retryAt ?? 0).toISOString();
  };
  return { input, check };
};

function damaged(random: Random, event: object) {
  return random.chance(0.7)
    ? (JSON.stringify(mutateJson(random, event)) ?? '')
    : mutate(random, JSON.stringify(event), WORDS);
}

function inChunks(random: Random, bytes: Buffer) {
  const size = random.between(Math.ceil(bytes.length / 50), bytes.length);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  return Readable.from(chunks, { objectMode: false });
}

function channelOf(stdout: Readable) {
  const expectText = (...texts: unknown[]) =>
    assert.ok(
      texts.every((text) => typeof text === 'string'),
      'An event has no text',
    );
  const spent = (usage: object) =>
    assert.ok(
      Object.values(usage).every((amount) => amount === null || (amount >= 0 && amount < Infinity)),
      'A figure is no amount',
    );
  const reports = {
    began: expectText,
    said: expectText,
    noticed: expectText,
    toolBegan: expectText,
    toolEnded: expectText,
    spent,
  };
  const limits = { checkAllowance: () => undefined, giveUpAfter: () => undefined };
  return {
    call: CALL,
    stdin: new PassThrough().resume(),
    stdout,
    ...reports,
    ...limits,
  } as unknown as AgentChannel;
}
