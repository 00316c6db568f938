import { ArrowLeft, ChevronLeft, ChevronRight, ExternalLink, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { shortCommit } from '../../../client/report/format-values.ts';
import type { ListedStory, Overview, StoryReview } from '../../../client/review/types.ts';
import { StoryButtons } from '../actions/story-buttons.tsx';
import { ChangedFiles } from '../diff/changed-files.tsx';
import { AskCard } from '../inbox/ask-card.tsx';
import { TickBox } from '../inbox/review-list.tsx';
import { hrefTo } from '../location.ts';
import { PullRequestBadge, StateBadge } from '../parts/badges.tsx';
import { Empty, Loaded } from '../parts/messages.tsx';
import { Switch } from '../parts/switch.tsx';
import { Tabs } from '../parts/tabs.tsx';
import { Prose, WebLink } from '../parts/text.tsx';
import { offlineData, useStoryReview } from '../source.ts';
import { Attempts } from './attempts.tsx';
import { Checks } from './checks.tsx';
import { EvidencePanel } from './evidence-panel.tsx';
import { StoryLog } from './story-log.tsx';

export function StoryScreen({
  overview,
  id,
  tab,
}: {
  overview: Overview;
  id: string;
  tab: string;
}): ReactNode {
  const story = overview.stories.find((each) => each.id === id);
  if (!story)
    return (
      <>
        <h1>{id}</h1>
        <Empty
          icon={SearchX}
          title="Nothing to review"
          text="This story is not in the latest run, and does not wait to be accepted."
        />
      </>
    );
  return (
    <>
      <StoryHeader story={story} toReview={overview.toReview} />
      {story.remark && story.state !== 'asking' && <Prose className="muted" text={story.remark} />}
      {overview.asks.map((ask) => ask.story === id && <AskCard key={ask.id} ask={ask} />)}
      <StoryBody story={story} tab={tab} />
    </>
  );
}

function StoryHeader({ story, toReview }: { story: ListedStory; toReview: string[] }): ReactNode {
  const place = toReview.indexOf(story.id);
  return (
    <div className="story-header">
      <a className="button icon" href={hrefTo()} aria-label="Back to the review">
        <ArrowLeft />
      </a>
      <div className="row grow">
        <h1>
          <span className="story-id">{story.id}</span> {story.title}
        </h1>
        <StateBadge story={story} />
        <PullRequestBadge story={story} />
      </div>
      <div className="row">
        {place < 0 && toReview[0] !== undefined && (
          <a className="button quiet" href={hrefTo('story', toReview[0])} aria-keyshortcuts="]">
            Next to review <ChevronRight />
          </a>
        )}
        {place >= 0 && (
          <div className="row pager">
            <Neighbour id={toReview[place - 1]} label="Previous story" shortcut="[" icon={<ChevronLeft />} />
            <span className="muted small">
              {place + 1} of {toReview.length}
            </span>
            <Neighbour id={toReview[place + 1]} label="Next story" shortcut="]" icon={<ChevronRight />} />
          </div>
        )}
        {place >= 0 && !offlineData && (
          <label className="button quiet" title="Ticked stories are accepted together, from the review">
            <TickBox story={story} /> Tick
          </label>
        )}
      </div>
      <div className="row">
        <StoryButtons story={story} />
      </div>
    </div>
  );
}

function Neighbour(props: {
  id: string | undefined;
  label: string;
  shortcut: string;
  icon: ReactNode;
}): ReactNode {
  const { id, label, shortcut, icon } = props;
  if (id === undefined) return <span className="button icon unavailable">{icon}</span>;
  return (
    <a className="button icon" href={hrefTo('story', id)} aria-label={label} aria-keyshortcuts={shortcut}>
      {icon}
    </a>
  );
}

function StoryBody({ story, tab }: { story: ListedStory; tab: string }): ReactNode {
  return (
    <Loaded query={useStoryReview(story)}>
      {(review) => <Works story={story} review={review} tab={tab} />}
    </Loaded>
  );
}

/** It opens on the latest work that has landed. */
function Works({ story, review, tab }: { story: ListedStory; review: StoryReview; tab: string }): ReactNode {
  const { works, webUi } = review;
  const [chosen, choose] = useState<string>();
  const work =
    works.find(({ name }) => name === chosen) ?? works.findLast(({ commit }) => commit) ?? works[0];
  const tabs = [
    { id: 'change', name: 'Change', amount: work.files?.length },
    { id: 'checks', name: 'Checks', amount: work.checks.length },
    { id: 'attempts', name: 'Attempts', amount: work.attempts.length },
    { id: 'log', name: 'Log' },
  ];
  const views: Record<string, ReactNode> = {
    checks: <Checks checks={work.checks} />,
    attempts: <Attempts attempts={work.attempts} />,
    log: <StoryLog story={story} />,
  };
  return (
    <>
      <div className="story-tabs">
        <Tabs label="Views of the story" tabs={tabs} current={tab} base={['story', story.id]} />
        <div className="row muted small">
          {works.length > 1 && (
            <Switch
              label="The story or a revision"
              names={Object.fromEntries(works.map(({ name }) => [name, name]))}
              value={work.name}
              onChange={choose}
            />
          )}
          {work.commit && <code>{shortCommit(work.commit)}</code>}
          {work.cost && <span>Cost {work.cost}</span>}
          {work.promptSize && <span>{work.promptSize}</span>}
          {webUi && (
            <WebLink className="button quiet" href={webUi}>
              Web UI <ExternalLink />
            </WebLink>
          )}
        </div>
      </div>
      {Object.hasOwn(views, tab) ? (
        <div className="stack">{views[tab]}</div>
      ) : (
        <div className="story-columns">
          <EvidencePanel concerns={story.concerns} review={review} work={work} />
          <ChangedFiles
            key={work.name}
            story={story.id}
            work={work}
            takesComments={!offlineData && story.verbs.includes('revise')}
          />
        </div>
      )}
    </>
  );
}
