// A scripted model on loopback. It speaks Anthropic's Messages API, OpenAI's Responses API and the Gemini API.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type Api, APIS, type Move, type Tool } from './model-apis.ts';

export { TOKENS } from './model-apis.ts';

export type Step = (
  | { run: string }
  | { write: string; content: string }
  | { read: string }
  | { say: string }
  | { tool: string; input: object }
  /** Given through the CLI's tool for replies if it has one. Lists that the schema requires may be left out. */
  | { reply: object }
  | { status: number; message?: string }
  | { hang: true }
) & { headers?: Record<string, string> };

export interface ModelRequest {
  /** The whole request as JSON: instructions, conversation and tools. */
  text: string;
  headers: IncomingMessage['headers'];
  tools: string[];
  /** How many tools the model has called in this conversation. */
  toolCalls: number;
}

/** Steps are played in order, and the last one for ever. */
export type Script = Step[] | ((request: ModelRequest) => Step);

export interface ModelServer {
  url: string;
  /** Since the script was last set. */
  requests: ModelRequest[];
  play(script: Script): void;
  close(): void;
}

export async function startModelServer(firstScript: Script = []): Promise<ModelServer> {
  let script = firstScript;
  const requests: ModelRequest[] = [];

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const api = APIS.find(({ path }) => path.test(request.url!));
    const raw = await text(request);
    if (!api || request.method !== 'POST') return void response.writeHead(404).end('{}');
    const body = JSON.parse(raw);
    const { tools, toolCalls } = api.read(body);
    // CLIs ask for titles and the like on the side.
    if (tools?.length === 0) return stream(response, api.events({ text: 'A title' }, body.model));

    const asked = {
      text: raw,
      headers: request.headers,
      tools: tools?.map(({ name }) => name) ?? [],
      toolCalls,
    };
    requests.push(asked);
    const step = Array.isArray(script) ? script[Math.min(requests.length, script.length) - 1] : script(asked);
    if ('hang' in step) return;
    if (!('status' in step))
      return stream(response, api.events(moveFor(step, api, tools ?? []), body.model), step.headers);
    response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
    response.end(JSON.stringify(api.error(step.status, step.message ?? MESSAGES[step.status])));
  }

  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    play(next) {
      script = next;
      requests.length = 0;
    },
    close: () => server.close().closeAllConnections(),
  };
}

const MESSAGES: Record<number, string> = {
  401: 'The API key is invalid.',
  429: 'The rate limit was exceeded.',
  500: 'Internal server error.',
};

/** Calls a tool whether or not it is on offer, as a model may. */
function moveFor(step: Step, api: Api, tools: Tool[]): Move {
  const toolbox = api.toolbox(tools);
  if ('run' in step) return toolbox.run(step.run);
  if ('write' in step) return toolbox.write(step.write, step.content);
  if ('read' in step) return toolbox.read(step.read);
  if ('tool' in step) return step;
  if ('say' in step) return { text: step.say };
  const { reply } = step as { reply: Record<string, unknown> };
  const { required: fields, properties = {} } =
    tools.find(({ name }) => name === 'StructuredOutput')?.input_schema ?? {};
  const empty = (field: string) => (properties[field]?.type === 'string' ? '' : []);
  if (!fields) return { text: JSON.stringify(reply) };
  return {
    tool: 'StructuredOutput',
    input: Object.fromEntries(fields.map((field) => [field, reply[field] ?? empty(field)])),
  };
}

function stream(response: ServerResponse, events: { type?: string }[], headers = {}) {
  response.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
  for (const event of events)
    response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  response.end();
}
