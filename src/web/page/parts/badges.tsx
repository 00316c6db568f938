import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  GitPullRequest,
  LoaderCircle,
  type LucideIcon,
  MessageCircleQuestionMark,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListedStory } from '../../../client/review/types.ts';
import type { StoryState } from '../../../domain/run-view.ts';
import { WebLink } from './text.tsx';

const ICONS: Partial<Record<StoryState, LucideIcon>> = {
  waiting: CircleDashed,
  asking: MessageCircleQuestionMark,
  landed: CircleCheck,
  parked: CirclePause,
  blocked: Ban,
  skipped: CircleMinus,
  excluded: CircleMinus,
  reverted: Undo2,
};

export function StateBadge({ story: { state, isRevising } }: { story: ListedStory }): ReactNode {
  const Icon = ICONS[state];
  return (
    <span className={`badge ${state}`}>
      {Icon ? <Icon /> : <LoaderCircle className="spin" />}
      {isRevising ? `revision: ${state}` : state}
    </span>
  );
}

export function PullRequestBadge({ story: { pullRequest } }: { story: ListedStory }): ReactNode {
  return (
    pullRequest && (
      <WebLink className="badge implementing" href={pullRequest.url}>
        <GitPullRequest /> pull request {pullRequest.state}
      </WebLink>
    )
  );
}
