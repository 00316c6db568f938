import {
  client,
  type ClientContext,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionConfigOption,
  type StopReason,
} from '@agentclientprotocol/sdk';
import { type Readable, Writable } from 'node:stream';
import * as z from 'zod';
import type { CallEnding } from '../../domain/call-result.ts';
import type { AgentChannel } from '../adapter.ts';
import { fault, providerError, refusedRequest } from '../provider-errors.ts';
import { askForReply } from '../text-reply.ts';
import { toolLevelOf } from '../tool-level.ts';
import { AcpTurns } from './acp-turns.ts';

const AUTH_REQUIRED = -32000;
const READING = ['read', 'search', 'think'];
const ALLOWED_KINDS = { read: READING, run: [...READING, 'execute'] };
const commandElsewhere = z.object({ command: z.string(), directories: z.array(z.string()) });

const STOPS: Partial<Record<StopReason, CallEnding>> = {
  cancelled: { kind: 'interrupted' },
  refusal: refusedRequest('The model declined the task.'),
  max_tokens: { kind: 'failed', why: 'The model reached its limit of tokens.' },
  max_turn_requests: { kind: 'failed', why: 'The agent reached its limit of turns.' },
};

export async function runAcpClient(channel: AgentChannel): Promise<CallEnding | undefined> {
  const turns = new AcpTurns(channel);
  const stream = ndJsonStream(
    Writable.toWeb(channel.stdin) as WritableStream<Uint8Array>,
    webStreamOf(channel.stdout),
  );
  try {
    return await client({ name: 'tidemill' })
      .onRequest('session/request_permission', ({ params }) => decide(params, channel))
      .onNotification('session/update', ({ params }) => turns.receive(params.update))
      .connectWith(stream, (agent) => converse(agent, channel, turns));
  } catch (error) {
    // Otherwise the connection has closed, and the agent's exit tells why.
    if (!(error instanceof RequestError)) return undefined;
    return error.code === AUTH_REQUIRED ? fault('login', describe(error)) : fault('launch', describe(error));
  }
}

async function converse(
  agent: ClientContext,
  channel: AgentChannel,
  turns: AcpTurns,
): Promise<CallEnding | undefined> {
  const session = await openSession(agent, channel);
  if (!session) return { kind: 'session-lost' };
  const { sessionId, configOptions } = session;
  const { model, effort } = channel.call.agent;
  let options = configOptions;
  // The levels of effort on offer depend on the model.
  for (const [category, value] of Object.entries({ model, thought_level: effort })) {
    const configId = options?.find((option) => option.category === category)?.id;
    if (!configId || !value) continue;
    options = (await agent.request('session/set_config_option', { sessionId, configId, value }))
      .configOptions;
  }
  channel.began(sessionId);

  return askForReply(channel, async (text) => {
    turns.begin();
    try {
      const response = await agent.request('session/prompt', {
        sessionId,
        prompt: [{ type: 'text', text }],
      });
      const message = await turns.end('usage' in response ? response.usage : undefined);
      return STOPS[response.stopReason] ?? message;
    } catch (error) {
      if (!(error instanceof RequestError) || error.code === AUTH_REQUIRED) throw error;
      // Some agents use the provider's HTTP status as the code.
      return providerError(describe(error), error.code >= 400 ? error.code : undefined);
    }
  });
}

async function openSession(
  agent: ClientContext,
  { call: { cwd, session } }: AgentChannel,
): Promise<{ sessionId: string; configOptions?: SessionConfigOption[] | null } | undefined> {
  const { agentCapabilities } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (!session) return agent.request('session/new', { cwd, mcpServers: [] });
  if (!agentCapabilities?.loadSession) return undefined;
  try {
    const loaded = await agent.request('session/load', { sessionId: session.id, cwd, mcpServers: [] });
    return { ...loaded, sessionId: session.id };
  } catch (error) {
    // Agents have no common error for an unknown session.
    if (error instanceof RequestError && error.code !== AUTH_REQUIRED) return undefined;
    throw error;
  }
}

/** Nothing is granted for good, since the agent may store that. */
function decide(
  { toolCall, options }: RequestPermissionRequest,
  channel: AgentChannel,
): RequestPermissionResponse {
  const level = toolLevelOf(channel.call);
  const allowed = level === 'write' || ALLOWED_KINDS[level].includes(kindOf(toolCall));
  if (!allowed) channel.noticed(`Refused in a read-only role: ${toolCall.title ?? toolCall.toolCallId}`);
  const choice = options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
  return { outcome: choice ? { outcome: 'selected', optionId: choice.optionId } : { outcome: 'cancelled' } };
}

/** opencode gives no kind when it asks about a command that names other folders, such as the temporary one. */
function kindOf({ kind, rawInput }: RequestPermissionRequest['toolCall']): string {
  return commandElsewhere.safeParse(rawInput).success ? 'execute' : (kind ?? 'other');
}

/** On Node 20, `Readable.toWeb` throws from an event if its reader cancels just as the stream ends. */
function webStreamOf(stream: Readable): ReadableStream<Uint8Array> {
  const chunks = (stream as AsyncIterable<Uint8Array, undefined>)[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { value } = await chunks.next();
      if (value) controller.enqueue(value);
      else controller.close();
    },
  });
}

function describe({ message, data }: RequestError): string {
  return data ? `${message} ${JSON.stringify(data)}` : message;
}
