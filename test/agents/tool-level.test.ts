import { toolLevelOf } from '../../src/agents/tool-level.ts';
import { replyShapeOf } from '../../src/domain/agent-reply.ts';

test.each([
  ['write', true, ['implement', 'resolve', 'own-stage']],
  ['run', false, ['qa', 'review', 'own-stage']],
  ['read', false, ['plan', 'plan-review', 'diagnose', 'decompose']],
])('the roles that may %s', (level, writes, roles) => {
  for (const role of roles)
    expect(toolLevelOf({ writes, shape: replyShapeOf({ role, writes }) })).toBe(level);
});
