// A person's assistant, as far as `tidemill mcp` can tell: the SDK's client, on the built CLI.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, type Project } from './project.ts';

/** Gives a way to connect. Each test's servers are ended after it. */
export function useAssistants() {
  const clients: Client[] = [];
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

  return async ({ root, env }: Pick<Project, 'root' | 'env'>, ...flags: string[]) => {
    const client = new Client({ name: 'test', version: '1' });
    clients.push(client);
    const args = [CLI, 'mcp', ...flags];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: root, env }));

    async function textOf(name: string, args: object, mustFail: boolean): Promise<string> {
      const { content, isError = false } = await client.callTool({ name, arguments: { ...args } });
      const text = content.map((part) => ('text' in part ? part.text : '')).join('\n');
      const later = /^This is still under way.*({.*})/.exec(text)?.[1];
      if (later) return textOf('more', JSON.parse(later), mustFail);
      if (isError !== mustFail) throw new Error(`${name} ${isError ? 'failed' : 'was not refused'}: ${text}`);
      return text;
    }
    return {
      client,
      tools: async () => (await client.listTools()).tools,
      call: (name: string, args = {}) => textOf(name, args, false),
      json: async (name: string, args = {}) => JSON.parse(await textOf(name, args, false)),
      refused: (name: string, args = {}) => textOf(name, args, true),
    };
  };
}
