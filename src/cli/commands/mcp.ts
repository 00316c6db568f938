import { oneLine } from '../../domain/text.ts';
import { serveMcp } from '../../mcp/server.ts';
import { tell } from '../output.ts';

export async function mcpCommand({
  dir,
  allowApprove = false,
}: {
  dir: string;
  allowApprove?: boolean;
}): Promise<void> {
  if (process.stdin.isTTY)
    tell(
      'This is an MCP server, for an assistant to start: `claude mcp add tidemill -- tidemill mcp`. Ctrl-C ends it.',
    );
  const left = new AbortController();
  const leave = (): void => left.abort();
  process.stdin.once('end', leave).once('close', leave);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, leave);
  const onError = ({ message }: Error): void => tell(`tidemill mcp: ${oneLine(message)}`);
  await serveMcp({ dir, allowApprove, signal: left.signal, onError });
}
