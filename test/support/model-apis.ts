// The wire formats of the scripted model.
import { randomUUID } from 'node:crypto';

/** What each answer costs. */
export const TOKENS = { input: 100, cacheRead: 1000, output: 20 };

export type Move = { text: string } | { tool: string; input: object };

export interface Tool {
  name: string;
  input_schema?: { required?: string[]; properties?: Record<string, { type?: string }> };
}

interface Toolbox {
  run(command: string): Move;
  write(file: string, content: string): Move;
  read(file: string): Move;
}

type Part = { type?: string; functionCall?: object };

interface Body {
  model?: string;
  tools?: (Tool & { functionDeclarations?: Tool[] })[];
  messages: { content: string | Part[] }[];
  input: Part[];
  contents: { parts: Part[] }[];
}

export interface Api {
  path: RegExp;
  read(body: Body): { tools?: Tool[]; toolCalls: number };
  toolbox(tools: Tool[]): Toolbox;
  events(move: Move, model?: string): ({ type?: string } & Record<string, unknown>)[];
  error(status: number, message: string): object;
}

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

function toolbox(shell: string, write: string, read: string, pathField: string): Toolbox {
  return {
    run: (command) => ({ tool: shell, input: { command, description: 'Run a command' } }),
    write: (file, content) => ({ tool: write, input: { [pathField]: file, content } }),
    read: (file) => ({ tool: read, input: { [pathField]: file } }),
  };
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  429: 'rate_limit_error',
};

const anthropic: Api = {
  path: /^\/v1\/messages(\?|$)/,
  read: ({ tools = [], messages }) => ({
    tools,
    toolCalls: messages
      .flatMap(({ content }) => (Array.isArray(content) ? content : []))
      .filter(({ type }) => type === 'tool_use').length,
  }),
  toolbox(tools) {
    const read = tools.find(({ name }) => name === 'read');
    if (!read) return toolbox('Bash', 'Write', 'Read', 'file_path');
    return toolbox('bash', 'write', 'read', read.input_schema?.required?.[0] ?? 'path');
  },
  events(move, model) {
    const usage = { input_tokens: TOKENS.input, cache_read_input_tokens: TOKENS.cacheRead, output_tokens: 1 };
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], usage };
    const [block, delta, reason] =
      'text' in move
        ? [{ type: 'text', text: '' }, { type: 'text_delta', text: move.text }, 'end_turn']
        : [
            { type: 'tool_use', id: newId('toolu'), name: move.tool, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(move.input) },
            'tool_use',
          ];
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: TOKENS.output } },
      { type: 'message_stop' },
    ];
  },
  error: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'api_error', message },
  }),
};

const shell = (cmd: string): Move => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 30_000 } });

const responses: Api = {
  path: /^\/(v1|backend-api\/codex)\/responses$/,
  read: ({ input }) => ({ toolCalls: input.filter(({ type }) => type === 'function_call').length }),
  toolbox: () => ({
    run: shell,
    write: (file, content) => shell(`printf %s '${content}' > '${file}'`),
    read: (file) => shell(`cat '${file}'`),
  }),
  events(move) {
    const id = newId('resp');
    const item =
      'text' in move
        ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: move.text }] }
        : {
            type: 'function_call',
            call_id: newId('call'),
            name: move.tool,
            arguments: JSON.stringify(move.input),
          };
    const usage = {
      input_tokens: TOKENS.input + TOKENS.cacheRead,
      input_tokens_details: { cached_tokens: TOKENS.cacheRead },
      output_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.cacheRead + TOKENS.output,
    };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ];
  },
  error: (status, message) => ({ error: { type: ERROR_TYPES[status] ?? 'server_error', message } }),
};

const gemini: Api = {
  path: /:streamGenerateContent/,
  read: ({ tools = [], contents }) => ({
    tools: tools.flatMap((tool) => tool.functionDeclarations ?? []),
    toolCalls: contents.flatMap(({ parts }) => parts).filter((part) => part.functionCall).length,
  }),
  toolbox: () => toolbox('run_shell_command', 'write_file', 'read_file', 'file_path'),
  events(move) {
    const part = 'text' in move ? move : { functionCall: { name: move.tool, args: move.input } };
    const usageMetadata = {
      promptTokenCount: TOKENS.input + TOKENS.cacheRead,
      cachedContentTokenCount: TOKENS.cacheRead,
      candidatesTokenCount: TOKENS.output,
      totalTokenCount: TOKENS.input + TOKENS.cacheRead + TOKENS.output,
    };
    return [
      { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata },
    ];
  },
  error: (code, message) => ({ error: { code, message } }),
};

export const APIS = [anthropic, responses, gemini];
