import path from 'node:path';
import * as z from 'zod';
import type { CallEnding } from '../../domain/call-result.ts';
import type { Adapter, AgentChannel, Login } from '../adapter.ts';
import { readEvents } from '../json-events.ts';
import { providerError, statusIn } from '../provider-errors.ts';
import { replySchema } from '../reply-schema.ts';
import { answerIn } from '../text-reply.ts';
import { toolLevelOf } from '../tool-level.ts';
import { gainSince, type ReportedUsage, tokenCount } from '../usage.ts';
import { gatewayVariables, inheritedTrust, needsOfCodex } from './codex-settings.ts';
import { option } from './shared.ts';

/** Codex sleeps silently for as long as a 429 asks it to, which can be hours. */
const RATE_LIMIT_WAIT_MS = 20_000;
/** Codex's own words for trouble that passes. */
const PASSING =
  /^(stream disconnected|Connection failed|Error while reading|rate limit exceeded|internal error)|timed out|high demand|capacity|try again/i;
/** It would fetch a list of plugins from GitHub and send metrics. The sandbox would refuse both, and report that. */
const NO_SIDE_TRAFFIC = ['--config', 'features.plugins=false', '--config', 'analytics.enabled=false'];
/** A session is reopened with the access that it had, which outside Tidemill's sandbox would have no limit. */
const OWN_SANDBOX = ['--sandbox', 'workspace-write', '--ask-for-approval', 'on-request'];

export const codex: Adapter = {
  program: 'codex',
  testedVersion: '0.177.3',
  abilities: { enforcesReadOnly: true, resumes: true, reportsCost: false, capsCost: false },
  reopen: (session, wasConfined) => ['resume', session, ...(wasConfined ? OWN_SANDBOX : [])],
  configFiles: ['**/.codex/**', '**/.agents/**', '**/AGENTS.md', '**/AGENTS.override.md'],
  lostSession: /no rollout found/,
  login: { args: ['login', 'status'], read: loginOf },
  variables: (env) => ['OPENAI_*', 'CODEX_*', ...(gatewayVariables(env) ?? [])],
  converse: followCodex,
  needs: needsOfCodex,

  async launch(call) {
    const { agent, folder, cwd, shape, session } = call;
    const isReadOnly = toolLevelOf(call) === 'read';
    // Tests write files, so whoever runs them needs a writer's sandbox.
    const own = isReadOnly ? 'read-only' : 'workspace-write';
    // Tidemill's takes the place of its own, which closes the loopback and does not start inside another everywhere.
    const sandbox = call.settings.sandbox ? 'danger-full-access' : own;
    const schema = path.join(folder, 'schema.json');
    return {
      args: [
        ...['exec', '--json', '--cd', cwd, '--sandbox', sandbox],
        ...['--config', 'approval_policy="never"', '--config', 'features.unbounded_connection_retries=false'],
        ...(call.settings.sandbox ? NO_SIDE_TRAFFIC : []),
        ...option('--config', await inheritedTrust(call)),
        ...option('--model', agent.model),
        ...option('--config', agent.effort && `model_reasoning_effort=${JSON.stringify(agent.effort)}`),
        ...agent.args,
        ...option('resume', session?.id),
        ...['--output-schema', schema, '-'],
      ],
      files: { [schema]: JSON.stringify(replySchema(shape)) },
      isReadOnly,
    };
  },
};

const item = z.object({
  id: z.string(),
  type: z.string(),
  text: z.string().optional(),
  message: z.string().optional(),
  command: z.string().optional(),
  changes: z.array(z.object({ path: z.string() })).optional(),
});

const usage = z
  .object({
    input_tokens: tokenCount,
    cached_input_tokens: tokenCount,
    cache_write_input_tokens: tokenCount,
    output_tokens: tokenCount,
  })
  .transform((total): ReportedUsage => ({
    inputTokens: Math.max(0, total.input_tokens - total.cached_input_tokens - total.cache_write_input_tokens),
    outputTokens: total.output_tokens,
    cacheReadTokens: total.cached_input_tokens,
    cacheWriteTokens: total.cache_write_input_tokens,
    costUsd: null,
  }));

const codexEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.literal('item.started'), item }),
  z.object({ type: z.literal('item.completed'), item }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.completed'), usage: usage.optional() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

async function followCodex(channel: AgentChannel): Promise<CallEnding | undefined> {
  const { prompt, wholePrompt = prompt, session } = channel.call;
  let began = false;
  let lastMessage = '';
  channel.stdin.end(prompt);

  for await (const event of readEvents(channel.stdout, codexEvent)) {
    switch (event.type) {
      case 'thread.started':
        if (session && session.id !== event.thread_id) return { kind: 'session-lost' };
        began = true;
        channel.began(event.thread_id);
        break;
      case 'item.started':
        if (event.item.type !== 'todo_list') channel.toolBegan(event.item.id, describeItem(event.item));
        break;
      case 'item.completed':
        channel.toolEnded(event.item.id);
        if (event.item.type === 'error') channel.noticed(event.item.message ?? '');
        if (event.item.type !== 'agent_message') break;
        lastMessage = event.item.text ?? '';
        channel.said(lastMessage);
        break;
      case 'error': {
        // Codex may still recover: it retries, renews its token, and falls back from WebSockets to HTTP.
        const outcome = providerError(event.message);
        if (isLongWait(outcome)) channel.giveUpAfter(RATE_LIMIT_WAIT_MS, outcome);
        channel.noticed(event.message);
        break;
      }
      case 'turn.completed':
        if (event.usage) channel.spent(gainSince(session?.total, event.usage));
        return { kind: 'answered', answer: answerIn(lastMessage, wholePrompt) };
      case 'turn.failed':
        return failureOf(event.error.message);
    }
  }
  // On a signal it exits with 1 and no last event.
  return began ? { kind: 'interrupted' } : undefined;
}

function isLongWait(outcome: CallEnding): boolean {
  if (outcome.kind !== 'fault' || outcome.fault.kind !== 'rate-limit') return false;
  return (outcome.fault.retryAt ?? Infinity) > Date.now() + RATE_LIMIT_WAIT_MS;
}

/** Of a 400, Codex passes on only the provider's words. */
function failureOf(message: string): CallEnding {
  return providerError(message, statusIn(message) ?? (PASSING.test(message) ? undefined : 400));
}

function describeItem({ type, command, changes }: z.output<typeof item>): string {
  return command ?? (changes ? `Edit ${changes.map((change) => change.path).join(' ')}` : type);
}

function loginOf(output: string, env: NodeJS.ProcessEnv): Login {
  if (gatewayVariables(env)) return 'gateway';
  if (env.CODEX_API_KEY || /using an API key/i.test(output)) return 'api-key';
  if (/using ChatGPT/i.test(output)) return 'subscription';
  return /not logged in/i.test(output) ? 'none' : 'unknown';
}
