import { Check, GitPullRequest, MessageSquare, RotateCw, SkipForward, Undo2 } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { alsoAccepted } from '../../../client/review/graph.ts';
import type { ListedStory, StoryVerb } from '../../../client/review/types.ts';
import { useKept } from '../kept-state.ts';
import { useReading } from '../source.ts';
import { ActionButton } from './action-button.tsx';
import { acceptForm, guideForm, retryForm, revertForm, reviseForm, skipForm } from './forms.ts';

/** What can be done to the story, with the main thing last. */
export function StoryButtons({ story }: { story: ListedStory }): ReactNode {
  return story.verbs.toReversed().map((verb) => <Fragment key={verb}>{buttonFor(verb, story)}</Fragment>);
}

export function AcceptButton({
  stories,
  to,
}: {
  stories: string[];
  to: 'checkout' | 'pull-request';
}): ReactNode {
  const { data } = useReading('overview');
  const needed = data ? alsoAccepted(data, stories) : [];
  const unsent = useKept('comments').filter(({ story }) => stories.includes(story) || needed.includes(story));
  const props = {
    form: acceptForm(stories, to, { needed, unsent: unsent.length }),
    disabled: stories.length === 0,
  };
  return to === 'checkout' ? (
    <ActionButton {...props} className="primary" shortcut="a">
      <Check /> Accept
    </ActionButton>
  ) : (
    <ActionButton {...props}>
      <GitPullRequest /> Open pull request
    </ActionButton>
  );
}

function buttonFor(verb: StoryVerb, story: ListedStory): ReactNode {
  const { id } = story;
  switch (verb) {
    case 'accept':
      return <AcceptButton stories={[id]} to="checkout" />;
    case 'revise':
      return <ReviseButton story={story} />;
    case 'revert':
      return (
        <ActionButton form={revertForm(id)}>
          <Undo2 /> Revert
        </ActionButton>
      );
    case 'guide':
      return (
        <ActionButton form={guideForm(id)}>
          <MessageSquare /> Guide
        </ActionButton>
      );
    case 'retry':
      return (
        <ActionButton form={retryForm(id)}>
          <RotateCw /> Retry
        </ActionButton>
      );
    case 'skip':
      return (
        <ActionButton form={skipForm(id)}>
          <SkipForward /> Skip
        </ActionButton>
      );
  }
}

function ReviseButton({ story }: { story: ListedStory }): ReactNode {
  const comments = useKept('comments').filter((comment) => comment.story === story.id && comment.text.trim());
  return (
    <ActionButton form={reviseForm(story, comments)} shortcut="r">
      <MessageSquare /> Request changes
      {comments.length > 0 && <span className="amount accent">{comments.length}</span>}
    </ActionButton>
  );
}
