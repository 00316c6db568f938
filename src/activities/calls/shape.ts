import type { Call } from '../../domain/call.ts';
import { type ReplyShape, type Role, ROLES } from '../../domain/reply.ts';

export function isRole(name: string): name is Role {
  return (ROLES as readonly string[]).includes(name);
}

export function shapeOf({ role, writes }: Pick<Call, 'role' | 'writes'>): ReplyShape {
  if (isRole(role)) return role;
  return writes ? 'implement' : 'judge';
}
