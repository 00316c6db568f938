import type { CallEnding } from '../../domain/call-result.ts';
import type { Adapter, AgentChannel } from '../adapter.ts';

/** Any agent that speaks the Agent Client Protocol. Whether it asks before it writes is up to the agent. */
export const acp: Adapter = {
  abilities: { enforcesReadOnly: false, resumes: true, reportsCost: 'unknown', capsCost: false },
  launch: ({ agent }) => ({ args: agent.args }),
  converse: converseOverAcp,
};

/** Every call starts conversation.ts, so only the agents that speak this protocol load its large SDK. */
export async function converseOverAcp(channel: AgentChannel): Promise<CallEnding | undefined> {
  const { runAcpClient } = await import('./acp-client.ts');
  return runAcpClient(channel);
}
