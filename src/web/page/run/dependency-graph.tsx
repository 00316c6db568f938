import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { type PlacedStory, placeStories } from '../../../client/review/graph.ts';
import type { ListedStory } from '../../../client/review/types.ts';
import { hrefTo } from '../location.ts';
import { StateBadge } from '../parts/badges.tsx';
import { Empty } from '../parts/messages.tsx';

const NODE = { width: 216, height: 62 };
const GAP = { x: 56, y: 14 };

export function DependencyGraph({ stories }: { stories: ListedStory[] }): ReactNode {
  if (stories.length === 0)
    return <Empty icon={Workflow} title="No stories" text="This run has none to draw." />;
  const nodes = placeStories(stories).map((placed) => ({ story: placed.story, ...cornerOf(placed) }));
  const byId = new Map(nodes.map((node) => [node.story.id, node]));
  const size = {
    width: Math.max(...nodes.map(({ left }) => left)) + NODE.width,
    height: Math.max(...nodes.map(({ top }) => top)) + NODE.height,
  };
  return (
    <div className="card graph" role="group" aria-label="Dependencies">
      <div style={size}>
        <svg {...size} aria-hidden>
          {nodes.flatMap((to) =>
            to.story.dependsOn.map((id) => {
              const from = byId.get(id);
              return from && <path key={`${id} ${to.story.id}`} d={edge(from, to)} />;
            }),
          )}
        </svg>
        {nodes.map(({ story, ...corner }) => (
          <a
            key={story.id}
            className="card"
            href={hrefTo('story', story.id)}
            style={{ ...corner, ...NODE }}
            title={story.dependsOn.length > 0 ? `Needs ${story.dependsOn.join(', ')}` : undefined}
            data-row
          >
            <span className="row apart">
              <span className="story-id">{story.id}</span> <StateBadge story={story} />
            </span>
            <span className="one-line">{story.title}</span>
          </a>
        ))}
      </div>
    </div>
  );
}

function cornerOf({ column, row }: PlacedStory<unknown>): { left: number; top: number } {
  return { left: column * (NODE.width + GAP.x), top: row * (NODE.height + GAP.y) };
}

/** It stays in its row, and bends only in the gap before the story that it points at. */
function edge(from: { left: number; top: number }, to: typeof from): string {
  const [y1, y2] = [from.top + NODE.height / 2, to.top + NODE.height / 2];
  const [bend, middle] = [to.left - GAP.x, to.left - GAP.x / 2];
  const curve = `C${middle} ${y1} ${middle - 8} ${y2} ${to.left - 8} ${y2}`;
  return `M${from.left + NODE.width} ${y1} H${bend} ${curve} h7 m-5 -4 l5 4 l-5 4`;
}
