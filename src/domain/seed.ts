import type { StorySeed } from './protocol.ts';
import type { Story } from './story.ts';

export function seedOf({ id, dependsOn, priority, paths, repository }: Story): StorySeed {
  return { id, dependsOn, priority, paths, repository };
}
