import type { Wave } from '../../domain/story-graph.ts';
import type { Backlog } from '../../domain/story.ts';
import { oneLine } from '../../domain/text.ts';

/** The open stories by wave, and the excluded ones that they wait for. */
export function mermaidOf({ stories }: Backlog, waves: Wave[]): string {
  const open = stories.filter(({ status }) => status.state === 'open');
  const awaited = new Set(open.flatMap(({ dependsOn }) => dependsOn));
  const blockers = stories.filter(({ id, status }) => status.state === 'excluded' && awaited.has(id));
  const nodes = new Map(
    [...open, ...blockers].map(({ id, title, status }, index) => {
      const label = `${id}: ${oneLine(title, 60)}${status.state === 'open' ? '' : ', excluded'}`;
      return [id, { key: `s${index + 1}`, label }];
    }),
  );
  const declare = (ids: string[], indent: string): string[] =>
    ids
      .flatMap((id) => nodes.get(id) ?? [])
      .map(({ key, label }) => `${indent}${key}[${mermaidLabel(label)}]`);
  return [
    'flowchart TD',
    ...waves.flatMap(({ name, stories }, index) => [
      `  subgraph w${index + 1}[${mermaidLabel(`Wave ${name}`)}]`,
      ...declare(stories, '    '),
      '  end',
    ]),
    ...declare(
      blockers.map(({ id }) => id),
      '  ',
    ),
    ...open.flatMap(({ id, dependsOn }) =>
      dependsOn
        .flatMap((from) => nodes.get(from) ?? [])
        .map(({ key }) => `  ${key} --> ${nodes.get(id)?.key ?? ''}`),
    ),
  ].join('\n');
}

/** Anything that Mermaid could take for syntax, HTML or a directive becomes an entity. */
function mermaidLabel(text: string): string {
  return `"${oneLine(text).replace(/[^\p{L}\p{M}\p{N} .,:/_…-]/gu, (character) => `#${character.codePointAt(0) ?? 0};`)}"`;
}
