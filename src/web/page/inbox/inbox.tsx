// The first screen: what needs the person.
import { CircleCheckBig } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListedStory, Overview } from '../../../client/review/types.ts';
import { ActionButton } from '../actions/action-button.tsx';
import { acceptForm } from '../actions/forms.ts';
import { StoryButtons } from '../actions/story-buttons.tsx';
import { hrefTo } from '../location.ts';
import { StateBadge } from '../parts/badges.tsx';
import { Empty } from '../parts/messages.tsx';
import { usePaged } from '../parts/paged.tsx';
import { Prose } from '../parts/text.tsx';
import { Conditions, NoRun, ProgressBar, RunBadge } from '../run/headline.tsx';
import { AskCard } from './ask-card.tsx';
import { ReviewList, StoryLink } from './review-list.tsx';

export function InboxScreen({ overview }: { overview: Overview }): ReactNode {
  const { run, asks, stories, toReview, unacceptedReverts } = overview;
  if (!run) return <NoRun title="Review" />;
  const byId = new Map(stories.map((story) => [story.id, story]));
  const withIds = (ids: string[]): ListedStory[] => ids.flatMap((id) => byId.get(id) ?? []);
  const stuck = stories.filter(({ state }) => state === 'parked' || state === 'blocked');
  const isClear = asks.length + toReview.length + stuck.length + unacceptedReverts.length === 0;
  return (
    <>
      <div className="row apart">
        <h1>Review</h1>
        <a className="run-summary" href={hrefTo('run')}>
          <RunBadge run={run} /> {run.progress} <ProgressBar stories={stories} />
        </a>
      </div>
      <Conditions run={run} />
      {asks.length > 0 && (
        <Section title="Waiting for you" amount={asks.length}>
          {asks.map((ask) => (
            <AskCard key={ask.id} ask={ask} story={byId.get(ask.story ?? '')} />
          ))}
        </Section>
      )}
      {toReview.length > 0 && (
        <Section title="Not yet accepted" amount={toReview.length} remark="Riskiest first">
          <ReviewList stories={withIds(toReview)} />
        </Section>
      )}
      {unacceptedReverts.length > 0 && <Reverts ids={unacceptedReverts} />}
      {stuck.length > 0 && <StuckStories stories={stuck} />}
      {isClear && (
        <Empty
          icon={CircleCheckBig}
          title="Nothing needs you"
          text={
            run.isLive
              ? 'Questions and landed stories appear here as the run goes on.'
              : 'Your branch has all that has landed.'
          }
        />
      )}
    </>
  );
}

function Section(props: { title: string; amount: number; remark?: string; children: ReactNode }): ReactNode {
  return (
    <section className="stack section" aria-label={props.title}>
      <div className="row apart">
        <h2>
          {props.title} <span className="amount">{props.amount}</span>
        </h2>
        <span className="muted small">{props.remark}</span>
      </div>
      {props.children}
    </section>
  );
}

function Reverts({ ids }: { ids: string[] }): ReactNode {
  return (
    <Section title="Reverted, but still in your branch" amount={ids.length}>
      <ul className="card story-list">
        {ids.map((id) => (
          <li key={id}>
            <span className="story-id grow">{id}</span>
            <ActionButton form={acceptForm([id], 'checkout')}>Accept the revert</ActionButton>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function StuckStories({ stories }: { stories: ListedStory[] }): ReactNode {
  const [shown, more] = usePaged(stories);
  return (
    <Section title="Did not land" amount={stories.length}>
      <div className="card">
        <ul className="story-list">
          {shown.map((story) => (
            <li key={story.id}>
              <div className="grow">
                <div className="row">
                  <StoryLink story={story} /> <StateBadge story={story} />
                </div>
                {story.remark && <Prose className="muted small clamped" text={story.remark} />}
              </div>
              <StoryButtons story={story} />
            </li>
          ))}
        </ul>
        {more}
      </div>
    </Section>
  );
}
