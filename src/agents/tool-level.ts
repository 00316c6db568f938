import type { ReplyShape } from '../domain/agent-reply.ts';
import type { AgentCall } from './call-types.ts';

/** `run` is `read` with a shell, and `write` has the edit tools too. */
export type ToolLevel = 'read' | 'run' | 'write';

/** Whoever judges code must be able to run it. A verdict that changes tracked files is void. */
const JUDGES_OF_CODE: ReplyShape[] = ['qa', 'review', 'judge'];

export function toolLevelOf({ writes, shape }: Pick<AgentCall, 'writes' | 'shape'>): ToolLevel {
  if (writes) return 'write';
  return JUDGES_OF_CODE.includes(shape) ? 'run' : 'read';
}
