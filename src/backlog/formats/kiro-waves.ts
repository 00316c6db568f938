import { Refusal } from '../../domain/refusal.ts';
import type { Notes, Source } from '../reader-types.ts';
import { parseJsonTree } from '../syntax/json.ts';
import { between, type Markdown, textOf } from '../syntax/markdown.ts';
import { field, itemsIn } from '../syntax/json-yaml-nodes.ts';

const FENCE = /^[ \t]*(?:```|~~~).*$/m;

/** The task ids of each wave in the "Task Dependency Graph", whose JSON may stand beside a drawing. */
export function wavesIn(markdown: Markdown, source: Source, notes: Notes): string[][] {
  const heading = markdown.headings.find(({ text }) => /dependency graph/i.test(text));
  if (!heading) return [];
  const blocks = textOf(between(markdown, heading.first, heading.last).filter(({ hidden }) => hidden));
  const json = blocks.split(FENCE).find((block) => /^\s*(\{|\[\s*[[{])/.test(block));
  if (!json) return [];
  try {
    const graph = parseJsonTree(json, source.name);
    const waves = field(graph, 'waves') ?? graph;
    return (waves.items ?? [...(waves.fields?.values() ?? [])]).map((wave) =>
      (wave.items ?? itemsIn(wave, 'tasks')).flatMap(({ text }) => text ?? []),
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notes.warn(heading.line.number, 'This graph is not valid JSON, so the tasks keep their file order.');
    return [];
  }
}
