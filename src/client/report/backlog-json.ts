import type { Wave } from '../../domain/story-graph.ts';
import type { Backlog, Story } from '../../domain/story.ts';

export function backlogJson(
  { path, format, order, preamble, stories, warnings }: Backlog,
  waves: Wave[],
): object {
  const waveOf = new Map(waves.flatMap(({ name, stories }) => stories.map((id) => [id, name])));
  const rows = stories.map((story) => ({
    id: story.id,
    title: story.title,
    state: story.status.state,
    reason: story.status.state === 'excluded' ? story.status.reason : null,
    dependsOn: story.dependsOn,
    wave: waveOf.get(story.id) ?? story.epic ?? null,
    lines: story.lines,
    commands: commandsInStory(story),
  }));
  return { version: 1, path, format, order, preamble: preamble ?? null, stories: rows, waves, warnings };
}

export function commandsInStory({ criteria, reproduce }: Story): string[] {
  return [...new Set([...reproduce, ...criteria.flatMap(({ check }) => check ?? [])])];
}
