import * as z from 'zod';
import type { CallEnding } from '../../domain/call-result.ts';
import type { Adapter, AgentChannel } from '../adapter.ts';
import { readEvents } from '../json-events.ts';
import { providerError } from '../provider-errors.ts';
import { askForReply } from '../text-reply.ts';
import { type ToolLevel, toolLevelOf } from '../tool-level.ts';
import { reportedDollars, type ReportedUsage, sumOf, tokenCount } from '../usage.ts';
import {
  describeTool,
  inHome,
  namesIn,
  option,
  PROVIDER_VARIABLES,
  sessionIdOf,
  vendorHosts,
} from './shared.ts';

const TOOLS: Record<ToolLevel, string | undefined> = {
  read: 'read,grep,find,ls',
  run: 'read,grep,find,ls,bash',
  write: undefined,
};

export const pi: Adapter = {
  program: 'pi',
  testedVersion: '1.10.0',
  abilities: { enforcesReadOnly: true, resumes: true, reportsCost: true, capsCost: false },
  reopen: (session) => ['--session-id', session],
  configFiles: ['**/.pi/**', '**/.agents/**', '**/AGENTS.md', '**/AGENTS.override.md', '**/CLAUDE.md'],
  variables: () => ['PI_*', ...PROVIDER_VARIABLES],
  converse: converseWithPi,

  needs(env) {
    const folder = env.PI_CODING_AGENT_DIR ?? inHome(env, '.pi', 'agent');
    const inState = namesIn(folder);
    return {
      // It has its list of models from its makers.
      hosts: [...vendorHosts(PROVIDER_VARIABLES), 'pi.dev'],
      folders: [folder],
      settings: [
        ...inState('settings.json', 'models.json', 'models-store.json', 'AGENTS.md'),
        ...inState('extensions', 'skills', 'bin'),
      ],
      logins: inState('auth.json'),
      sessions: inState('sessions'),
    };
  },

  launch: (call) => ({
    args: [
      // Without approval, it loads no extension or setting from the worktree.
      ...['--mode', 'rpc', '--no-approve', '--session-id', call.session?.id ?? sessionIdOf(call)],
      ...option('--tools', TOOLS[toolLevelOf(call)]),
      ...option('--model', call.agent.model),
      ...option('--thinking', call.agent.effort),
      ...call.agent.args,
    ],
  }),
};

const assistantMessage = z.object({
  role: z.literal('assistant'),
  content: z
    .array(z.object({ text: z.string().optional() }))
    .transform((blocks) => blocks.map(({ text }) => text ?? '').join('')),
  stopReason: z.string(),
  errorMessage: z.string().catch('The request failed.'),
  usage: z
    .object({
      input: tokenCount,
      output: tokenCount,
      cacheRead: tokenCount,
      cacheWrite: tokenCount,
      cost: z.object({ total: reportedDollars }),
    })
    .transform((usage): ReportedUsage => ({
      inputTokens: usage.input,
      outputTokens: usage.output,
      cacheReadTokens: usage.cacheRead,
      cacheWriteTokens: usage.cacheWrite,
      // A model whose price it does not know costs 0.
      costUsd: usage.cost.total === 0 ? null : usage.cost.total,
    })),
});

const piEvent = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('response'),
    error: z.string().optional(),
    data: z.object({ sessionId: z.string(), messageCount: z.number() }).optional().catch(undefined),
  }),
  z.object({ type: z.literal('message_end'), message: assistantMessage }),
  z.object({
    type: z.literal('tool_execution_start'),
    toolCallId: z.string(),
    toolName: z.string(),
    args: z.unknown(),
  }),
  z.object({ type: z.literal('tool_execution_end'), toolCallId: z.string() }),
  z.object({ type: z.literal('auto_retry_start'), errorMessage: z.string() }),
  z.object({ type: z.literal('extension_ui_request'), id: z.string() }),
  z.object({ type: z.literal('agent_settled') }),
]);

type PiEvent = z.output<typeof piEvent>;

async function converseWithPi(channel: AgentChannel): Promise<CallEnding | undefined> {
  const events = readEvents(channel.stdout, piEvent);
  const requests: ReportedUsage[] = [];

  const send = (command: object): boolean => channel.stdin.write(`${JSON.stringify(command)}\n`);

  async function next(): Promise<PiEvent | undefined> {
    const { value: event } = await events.next();
    // Nobody is there to answer an extension's dialog.
    if (event?.type === 'extension_ui_request')
      send({ type: 'extension_ui_response', id: event.id, cancelled: true });
    return event;
  }

  async function ask(message: string): Promise<string | CallEnding | undefined> {
    let last: z.output<typeof assistantMessage> | undefined;
    send({ type: 'prompt', message });
    for (let event = await next(); event; event = await next()) {
      if (event.type === 'response' && event.error) return providerError(event.error);
      if (event.type === 'agent_settled') return last ? conclusionOf(last) : '';
      if (event.type === 'tool_execution_start')
        channel.toolBegan(event.toolCallId, describeTool(event.toolName, event.args));
      if (event.type === 'tool_execution_end') channel.toolEnded(event.toolCallId);
      if (event.type === 'auto_retry_start') channel.noticed(`Retrying after ${event.errorMessage}`);
      if (event.type !== 'message_end') continue;
      last = event.message;
      channel.said(last.content);
      if (last.usage.inputTokens + last.usage.outputTokens === 0) continue;
      requests.push(last.usage);
      channel.spent(sumOf(requests));
    }
    return undefined;
  }

  send({ type: 'get_state' });
  for (let event = await next(); event; event = await next()) {
    if (event.type !== 'response' || !event.data) continue;
    // Given an id that it does not know, it starts an empty session.
    if (channel.call.session && event.data.messageCount === 0) return { kind: 'session-lost' };
    channel.began(event.data.sessionId);
    return askForReply(channel, ask);
  }
  return undefined;
}

function conclusionOf(message: z.output<typeof assistantMessage>): string | CallEnding {
  if (message.stopReason === 'error') return providerError(message.errorMessage);
  return message.stopReason === 'aborted' ? { kind: 'interrupted' } : message.content;
}
