import type { StoryView } from '../../domain/run-view.ts';
import { inDependencyOrder } from '../../domain/story-graph.ts';
import { oneLine } from '../../domain/text.ts';
import type { Status } from '../runs/read-status.ts';
import { type Markup, markup } from './html-template.ts';
import { titleOf } from './summaries.ts';

const NODE = { width: 176, height: 40 };
const GAP = { x: 50, y: 12 };

/** The run's stories, each to the right of those that it needs. */
export function drawGraph(status: Status): Markup | undefined {
  const stories = status.view.stories.filter(({ selected }) => selected);
  if (stories.length === 0) return undefined;
  const layers = layersOf(stories);
  const nodes = layers.flatMap((layer, column) =>
    layer.map((story, row) => ({
      story,
      x: 1 + column * (NODE.width + GAP.x),
      y: 1 + row * (NODE.height + GAP.y),
    })),
  );
  const byId = new Map(nodes.map((node) => [node.story.id, node]));

  const edges = nodes.flatMap((to) =>
    to.story.dependsOn.flatMap((id) => {
      const from = byId.get(id);
      if (!from) return [];
      const [x, y1, y2] = [from.x + NODE.width, from.y + NODE.height / 2, to.y + NODE.height / 2];
      return markup`<path d="M${x} ${y1} C${x + GAP.x} ${y1} ${to.x - GAP.x} ${y2} ${to.x} ${y2} m-6 -4 l6 4 l-6 4"/>\n`;
    }),
  );
  const boxes = nodes.map(({ story: { id, state }, x, y }) => {
    const title = titleOf(status, id);
    return markup`<g class="node ${state}" transform="translate(${x} ${y})"><title>${id}: ${title}</title><rect width="${NODE.width}" height="${NODE.height}" rx="5"/><text x="8" y="16" font-weight="600">${oneLine(id, 20 - state.length)} · ${state}</text><text x="8" y="32">${oneLine(title, 24)}</text></g>\n`;
  });
  const width = layers.length * (NODE.width + GAP.x) - GAP.x + 2;
  const height = Math.max(...layers.map((layer) => layer.length)) * (NODE.height + GAP.y);
  return markup`<svg role="img" aria-label="Dependencies" width="${width}" height="${height}">${edges}${boxes}</svg>`;
}

function layersOf(stories: StoryView[]): StoryView[][] {
  const depths = new Map<string, number>();
  for (const { id, dependsOn } of inDependencyOrder(stories))
    depths.set(id, Math.max(-1, ...dependsOn.map((other) => depths.get(other) ?? -1)) + 1);
  const layers: StoryView[][] = [];
  for (const story of stories) (layers[depths.get(story.id) ?? 0] ??= []).push(story);
  return layers;
}
