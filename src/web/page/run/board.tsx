import type { ReactNode } from 'react';
import type { ListedStory } from '../../../client/review/types.ts';
import type { StoryState } from '../../../domain/run-view.ts';
import { hrefTo } from '../location.ts';
import { StateBadge } from '../parts/badges.tsx';
import { usePaged } from '../parts/paged.tsx';

interface BoardColumn {
  name: string;
  tone: StoryState;
  stories: ListedStory[];
}

const COLUMNS: [name: string, tone: StoryState, ...others: StoryState[]][] = [
  ['Waiting', 'waiting'],
  ['At work', 'implementing', 'planning', 'checking', 'judging', 'merging'],
  ['Asking', 'asking'],
  ['Not landed', 'parked', 'blocked', 'skipped', 'excluded', 'reverted'],
  ['Landed', 'landed'],
];

export function columnsOf(stories: ListedStory[]): BoardColumn[] {
  return COLUMNS.map(([name, ...states]) => ({
    name,
    tone: states[0],
    stories: stories.filter(({ isInRun, state }) => isInRun && states.includes(state)),
  }));
}

export function Board({ stories }: { stories: ListedStory[] }): ReactNode {
  return (
    <div className="board">
      {columnsOf(stories).map((column) => (
        <Column key={column.name} {...column} />
      ))}
    </div>
  );
}

function Column({ name, tone, stories }: BoardColumn): ReactNode {
  const [shown, more] = usePaged(stories);
  return (
    <section aria-label={name} className={stories.length === 0 ? 'not-on-phone' : undefined}>
      <h2>
        <span className={`dot ${tone}`} /> {name} <span className="muted">{stories.length}</span>
      </h2>
      {shown.map((story) => (
        <a key={story.id} className="card" href={hrefTo('story', story.id)} data-row>
          <span className="row apart">
            <span className="story-id">{story.id}</span>
            {(tone === 'implementing' || tone === 'parked' || story.isRevising) && (
              <StateBadge story={story} />
            )}
          </span>
          <span className="clamped">{story.title}</span>
          {story.remark && <span className="muted small clamped">{story.remark}</span>}
        </a>
      ))}
      {more}
    </section>
  );
}
