import type { Adapter, Dialogue, Outcome } from '../adapter.ts';

/** Any agent that speaks the Agent Client Protocol. Whether it asks before it writes is up to the agent. */
export const acp: Adapter = {
  abilities: { enforcesReadOnly: false, resumes: true, reportsCost: 'unknown', capsCost: false },
  launch: ({ agent }) => ({ args: agent.args }),
  converse: converseOverAcp,
};

/** Loads the protocol's SDK only where a conversation is held. */
export async function converseOverAcp(dialogue: Dialogue): Promise<Outcome | undefined> {
  const { runAcpClient } = await import('./acp-client.ts');
  return runAcpClient(dialogue);
}
