import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ListedStory } from '../../../client/review/types.ts';
import { AcceptButton } from '../actions/story-buttons.tsx';
import { setTicked, useTicks } from '../kept-state.ts';
import { hrefTo } from '../location.ts';
import { PullRequestBadge, StateBadge } from '../parts/badges.tsx';
import { usePaged } from '../parts/paged.tsx';
import { offlineData } from '../source.ts';

/** The landed stories, to be ticked and accepted. */
export function ReviewList({ stories }: { stories: ListedStory[] }): ReactNode {
  const [filter, setFilter] = useState('');
  const matching = stories.filter(({ id, title, concerns }) =>
    [id, title, ...concerns.map(({ label }) => label)]
      .join(' ')
      .toLowerCase()
      .includes(filter.trim().toLowerCase()),
  );
  const [shown, more] = usePaged(matching);
  const isTicked = useTicks();
  const ticked = acceptable(stories)
    .filter(isTicked)
    .map(({ id }) => id);
  const all = acceptable(matching);
  return (
    <div className="card">
      <div className="list-bar">
        {!offlineData && (
          <label className="row">
            <input
              type="checkbox"
              aria-label="Tick all"
              checked={all.length > 0 && all.every(isTicked)}
              onChange={({ target }) => setTicked(all, target.checked)}
            />
            <span className="muted">{ticked.length} ticked</span>
          </label>
        )}
        <input
          type="search"
          placeholder="Filter"
          aria-label="Filter the stories"
          aria-keyshortcuts="/"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <div className="row end grow">
          <AcceptButton stories={ticked} to="pull-request" />
          <AcceptButton stories={ticked} to="checkout" />
        </div>
      </div>
      <ul className="story-list">
        {shown.map((story) => (
          <ReviewRow key={story.id} story={story} />
        ))}
        {shown.length === 0 && <li className="muted">No story matches.</li>}
      </ul>
      {more}
    </div>
  );
}

export function StoryLink({ story: { id, title } }: { story: ListedStory }): ReactNode {
  return (
    <a className="story-link" href={hrefTo('story', id)} data-row>
      <span className="story-id">{id}</span> {title}
    </a>
  );
}

export function TickBox({ story }: { story: ListedStory }): ReactNode {
  const { id, verbs } = story;
  const isTicked = useTicks()(story);
  if (offlineData) return null;
  return (
    <input
      type="checkbox"
      aria-label={`Tick ${id}`}
      aria-keyshortcuts="x"
      disabled={!verbs.includes('accept')}
      checked={isTicked}
      onChange={({ target }) => setTicked([story], target.checked)}
    />
  );
}

function ReviewRow({ story }: { story: ListedStory }): ReactNode {
  const { concerns, isRevising, remark, cost } = story;
  return (
    <li>
      <TickBox story={story} />
      <div className="grow">
        <StoryLink story={story} />
        {remark && !isRevising && <p className="muted small clamped">{remark}</p>}
      </div>
      <div className="row reasons">
        {isRevising && <StateBadge story={story} />}
        <PullRequestBadge story={story} />
        {concerns.map(({ label, level, details }) => (
          <span key={label} className={`badge ${level}`} title={details.slice(0, 10).join('\n')}>
            {label}
          </span>
        ))}
        {concerns.length === 0 && (
          <span className="badge landed">
            <ShieldCheck /> No concerns
          </span>
        )}
      </div>
      <span className="cost not-on-phone">{cost === 'unknown' ? '' : cost}</span>
    </li>
  );
}

function acceptable(stories: ListedStory[]): ListedStory[] {
  return stories.filter(({ verbs }) => verbs.includes('accept'));
}
